"""Finds layers by words and by place, best first."""
