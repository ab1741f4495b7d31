"""Walks the web from seeds, and asks what may be a map service whether it is one."""
