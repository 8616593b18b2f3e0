"""A small document, and one renderer for each format."""
