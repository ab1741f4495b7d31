"""Measures vegetation in rasters."""
