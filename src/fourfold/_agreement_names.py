"""The public names of the agreement area."""

__all__: list[str] = []
