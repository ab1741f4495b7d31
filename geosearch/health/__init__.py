"""Checks services again, and records what has changed."""
