"""The public names of the scoring area."""

__all__: list[str] = []
