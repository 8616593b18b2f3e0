"""Analyses of scores: calibration, other prevalences, cut-offs and comparisons."""
