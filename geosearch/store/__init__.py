"""The database: its tables, and the ways in which the other parts meet through it."""
