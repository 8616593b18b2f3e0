"""Closed forms, and one resampler for every metric."""
