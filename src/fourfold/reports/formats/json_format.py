"""Strict JSON, made from the results and not from the layout."""

import json
from collections.abc import Mapping
from math import isfinite, isnan
from typing import Any

import numpy as np

from fourfold.reports.document import Document

SCHEMA = 1
_PLAIN = frozenset({str, int, bool, type(None)})


def render_json(document: Document) -> str:
    document = document.complete()
    content = {
        "schema": SCHEMA,
        "input": document.input,
        "estimates": document.estimates,
        **document.extras,
        **document.listed(),
        "notes": document.notes,
    }
    return json.dumps(strict(content), indent=1, allow_nan=False, default=str) + "\n"


def strict(value: Any) -> Any:
    """Plain lists and dictionaries, with null for NaN and text for infinity."""
    if type(value) in _PLAIN or (type(value) is float and isfinite(value)):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        return value.tolist()  # A matrix may have a million cells, and none needs a look.
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, float) and not isfinite(value):
        return None if isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value
