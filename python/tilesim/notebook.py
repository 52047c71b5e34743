"""What a notebook shows. Only a notebook pays for importing it."""
from __future__ import annotations

import html
from operator import itemgetter
from typing import Iterable

from .reports import Report
from .tables import Table, flattened

MOST_ROWS_SHOWN = 30
PAGE_HEIGHT = 720

# What a notebook shows first, by its path in the report.
HEADLINE_FIGURES = (
    "cycles", "estimate.cycles", "seconds", "bound", "memory.peak_tile_bytes",
    "memory.least_tile_bytes", "memory.fits", "tokens.per_second", "training.samples_per_second",
    "energy.joules", "energy.watts", "area.mm2", "check.passed",
)
OP_COLUMNS = ("name", "op", "cycles", "estimate.cycles", "flops")


def framed(page: str) -> str:
    """A page in a frame of its own, where its scripts cannot reach the notebook."""
    return (f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
            f'style="width: 100%; height: {PAGE_HEIGHT}px; border: 0"></iframe>')


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def html_row(tag: str, values: Iterable[object]) -> str:
    cells = (f"<{tag}>{html.escape(cell_text(value))}</{tag}>" for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def table_html(table: Table) -> str:
    columns = table.columns
    rows = [html_row("th", columns)]
    rows += [html_row("td", map(row.get, columns)) for row in table[:MOST_ROWS_SHOWN]]
    hidden = len(table) - MOST_ROWS_SHOWN
    more = f"<p>and {hidden:,} more</p>" if hidden > 0 else ""
    return f"<table>{''.join(rows)}</table>{more}"


def report_html(report: Report) -> str:
    if report.page is not None:
        return framed(report.page)
    figures = flattened(report)
    headline = Table([{path: figures[path] for path in HEADLINE_FIGURES if path in figures}])
    length = itemgetter("cycles" if "cycles" in report else "estimate.cycles")
    longest = sorted(report.ops, key=length, reverse=True)
    ops = Table({name: op[name] for name in OP_COLUMNS if name in op} for op in longest)
    lines = [f"tilesim on {report['machine']['name']}", *report.messages.splitlines()]
    if "energy" in report:
        lines.append("The model of energy and area is calibrated, and not validated.")
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    return f"<div>{paragraphs}{table_html(headline)}{table_html(ops)}</div>"
