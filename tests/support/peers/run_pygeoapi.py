"""pygeoapi with a catalogue that has a record for each service, and a collection of features."""

import json
import os
from pathlib import Path

from serving import PAGE_SIZE, serve

FIELD = {
    "type": "Feature",
    "id": "1",
    "geometry": {"type": "Point", "coordinates": [113.5, 34.5]},
    "properties": {"crop": "wheat"},
}


def make_application(address, records):
    catalogue = {"_default": {number: record(number, *each) for number, each in enumerate(records, 1)}}
    fields = {"type": "FeatureCollection", "features": [FIELD]}
    configuration = {
        "server": {
            "url": address,
            "encoding": "utf-8",
            "languages": ["en-US"],
            "limits": {"default_items": PAGE_SIZE, "max_items": PAGE_SIZE},
            "map": {"url": f"{address}tiles", "attribution": ""},
        },
        "logging": {"level": "ERROR"},
        "metadata": {
            "identification": {"title": "Farm data", "description": "Fields", "keywords": ["farms"], "url": address},
            "license": {"name": "Open", "url": address},
            "provider": {"name": "Farm office", "url": address},
            "contact": {"name": "Farm office"},
        },
        "resources": {
            "catalogue": collection("Farm catalogue", [-180, -90, 180, 90], "record", "TinyDBCatalogue", catalogue),
            "fields": collection("Wheat fields", [113, 34, 114, 35], "feature", "GeoJSON", fields),
        },
    }
    os.environ["PYGEOAPI_CONFIG"] = saved("configuration", configuration)
    # pygeoapi downloads schemas to generate its own definition.
    os.environ["PYGEOAPI_OPENAPI"] = saved("openapi", {"openapi": "3.0.2", "paths": {}})

    # Importing it reads the configuration.
    from pygeoapi.flask_app import APP

    return APP


def record(number, title, protocol, url):
    return {
        "type": "Feature",
        "id": f"record-{number}",
        "geometry": None,
        "properties": {"type": "dataset", "title": title, "_metadata-anytext": title},
        "links": [{"rel": "item", "type": protocol, "title": title, "href": url}],
    }


def collection(title, bbox, item_type, provider, content):
    return {
        "type": "collection",
        "title": title,
        "description": title,
        "keywords": [],
        "extents": {"spatial": {"bbox": bbox}},
        "providers": [{"type": item_type, "name": provider, "data": saved(item_type, content), "id_field": "id"}],
    }


def saved(name, content):
    path = Path(f"{name}.json").resolve()
    path.write_text(json.dumps(content))
    return str(path)


serve(make_application, "/")
