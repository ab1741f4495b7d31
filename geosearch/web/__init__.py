"""The web pages: templates over the same functions that the API calls, and a little JavaScript."""
