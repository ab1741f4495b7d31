"""Turns what was collected into figures, topics, trends and early warnings."""
