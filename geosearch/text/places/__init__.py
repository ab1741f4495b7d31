"""An offline gazetteer of countries, their first-level regions and Chinese prefectures."""

from geosearch.text.places.lookup import find_places, suggest_places
from geosearch.text.places.place import Place

__all__ = ["Place", "find_places", "suggest_places"]
