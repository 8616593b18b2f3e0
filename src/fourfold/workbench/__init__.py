"""The interactive page. Python computes every number; the page draws and looks up."""
