"""How often each interval holds the true value, by simulation through the public API."""
