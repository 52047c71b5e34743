"""Tables, as lists of rows."""
from __future__ import annotations

import csv
import html
import io
from typing import Any, Dict, Iterable, List, Mapping

Row = Dict[str, Any]

MOST_ROWS_SHOWN = 30
TEXT_COLUMNS = ("label", "status", "reason")
FORMULA_GUARDS = ("'=", "'+", "'-", "'@", "'\t", "'\r")
YAML_WORDS = {"true": True, "false": False, "null": None}


class Table(List[Row]):
    """A list of rows, each a dictionary from column to value. `pandas.DataFrame` takes it."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self for name in row))

    def _repr_html_(self) -> str:
        columns = self.columns
        rows = [html_row("th", columns)]
        rows += [html_row("td", map(row.get, columns)) for row in self[:MOST_ROWS_SHOWN]]
        hidden = len(self) - MOST_ROWS_SHOWN
        more = f"<p>and {hidden:,} more</p>" if hidden > 0 else ""
        return f"<table>{''.join(rows)}</table>{more}"


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def html_row(tag: str, values: Iterable[object]) -> str:
    cells = (f"<{tag}>{html.escape(cell_text(value))}</{tag}>" for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def flattened(entry: Mapping[str, Any], prefix: str = "") -> Row:
    """Nested keys become dotted ones, as in `estimate.cycles`."""
    row: Row = {}
    for key, value in entry.items():
        if isinstance(value, Mapping):
            row.update(flattened(value, f"{prefix}{key}."))
        else:
            row[prefix + key] = value
    return row


def unguarded(cell: str) -> str:
    """Drops the apostrophe that keeps a spreadsheet from taking a cell for a formula."""
    return cell[1:] if cell.startswith(FORMULA_GUARDS) else cell


def cell_value(column: str, cell: str) -> object:
    if not cell:
        return None
    if column in TEXT_COLUMNS:
        return unguarded(cell)
    for number in (int, float):
        try:
            return number(cell)
        except ValueError:
            pass
    return YAML_WORDS.get(cell, unguarded(cell))


def rows_of_csv(text: str) -> list[Row]:
    """The rows of a `results.csv`, with numbers as numbers and empty cells as None."""
    return [{unguarded(column): cell_value(column, cell) for column, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text, newline=""))]
