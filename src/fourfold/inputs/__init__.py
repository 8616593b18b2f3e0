"""Arrays, frames and files to columns; the rules of meaning; the audit of what was left out."""
