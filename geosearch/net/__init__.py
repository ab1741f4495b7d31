"""The one way out: every request passes the address guard, the limits and the pacing here."""
