"""Collects news, holds all that is new against the watches, and tells of what they catch."""
