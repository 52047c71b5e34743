"""Reads a study's `results.csv`."""
from __future__ import annotations

import csv
import io

from .tables import Row

TEXT_COLUMNS = ("label", "status", "reason")
FORMULA_GUARDS = ("'=", "'+", "'-", "'@", "'\t", "'\r")
YAML_WORDS = {"true": True, "false": False, "null": None}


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
