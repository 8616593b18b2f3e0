"""The public names of the study area."""

__all__: list[str] = []
