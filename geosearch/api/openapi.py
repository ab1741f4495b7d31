"""Prints the OpenAPI document."""

import json

from geosearch.api.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app(None).openapi(), indent=2))
