"""Tables, as lists of rows."""
from __future__ import annotations

from typing import Any, Dict, List, Mapping

Row = Dict[str, Any]


class Table(List[Row]):
    """A list of rows, each a dictionary from column to value. `pandas.DataFrame` takes it."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self for name in row))

    def _repr_html_(self) -> str:
        from .notebook import table_html
        return table_html(self)


def flattened(entry: Mapping[str, Any], prefix: str = "") -> Row:
    """Nested keys become dotted ones, as in `estimate.cycles`."""
    row: Row = {}
    for key, value in entry.items():
        if isinstance(value, Mapping):
            row.update(flattened(value, f"{prefix}{key}."))
        else:
            row[prefix + key] = value
    return row
