"""Agricultural concepts with their names in several languages, and finding them in text."""

from geosearch.vocabulary.concept import Concept
from geosearch.vocabulary.finder import Finder
from geosearch.vocabulary.loading import active_vocabulary
from geosearch.vocabulary.vocabulary import Vocabulary

__all__ = ["Concept", "Finder", "Vocabulary", "active_vocabulary"]
