"""Agreement among raters: the coefficients, what to do next, judges and study sizes."""
