"""One file for each command. Its `run` takes the options and returns a Document."""
