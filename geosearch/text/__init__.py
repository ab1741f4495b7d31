"""Reading text: addresses, pages, lists and words. No network and no database."""
