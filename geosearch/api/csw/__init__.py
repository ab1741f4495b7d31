"""The part of CSW 2.0.2 that clients use."""

from geosearch.api.csw.routes import router

__all__ = ["router"]
