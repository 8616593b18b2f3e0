"""How the rows were sampled, and where their columns are."""

from typing import Any, NamedTuple


class Design(NamedTuple):
    """The arguments of that name, as the caller gave them. It is passed whole."""

    count: Any = None
    sample_weight: Any = None
    cluster: Any = None
    strata: Any = None
    by: Any = None
    data: Any = None
    folds: Any = None

    def columns(self) -> dict[str, Any]:
        """Those that were given, by role. `by` and `folds` may be several columns, and stay out."""
        if self.count is self.sample_weight is self.cluster is self.strata is None:
            return {}
        named = {
            "count": self.count,
            "sample_weight": self.sample_weight,
            "cluster": self.cluster,
            "strata": self.strata,
        }
        return {role: column for role, column in named.items() if column is not None}
