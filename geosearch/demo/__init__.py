"""A small web of invented agencies and their map services, for the demo to crawl."""

from geosearch.demo.server import sample_web

__all__ = ["sample_web"]
