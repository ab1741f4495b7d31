"""Reads crop figures out of text."""
