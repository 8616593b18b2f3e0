"""Many classes, many labels, groups and requirements."""
