"""A self-hosted search engine for OGC map services."""

__version__ = "0.1.0"
