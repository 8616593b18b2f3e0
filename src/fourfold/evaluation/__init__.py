"""The objects that users hold, their estimates, and the analyses on them."""
