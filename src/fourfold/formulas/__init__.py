"""Pure functions of counts, each written once and vectorised over leading axes."""
