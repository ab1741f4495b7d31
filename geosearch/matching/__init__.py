"""Finds terms in text, however they are written. Importing this does not load numba; building a Matcher does."""

from geosearch.matching.matcher import Hit, Matcher
from geosearch.matching.terms import check_terms

__all__ = ["Hit", "Matcher", "check_terms"]
