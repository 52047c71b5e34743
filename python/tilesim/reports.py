"""The report of a run or a plan."""
from __future__ import annotations

import html
from operator import itemgetter
from typing import Any, Dict, Mapping

from .tables import Table, flattened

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


class Report(Dict[str, Any]):
    """The JSON report, as docs/reports.md defines it: `report["memory"]["fits"]`.

    Attributes:
        messages: What the program said beside the report, such as why it does not fit.
        page: The text of `report.html`, if the call had `out`.
    """

    def __init__(self, document: Mapping[str, Any], messages: str = "",
                 page: str | None = None) -> None:
        super().__init__(document)
        self.messages = messages
        self.page = page

    @property
    def fits(self) -> bool | None:
        """Whether it fits in memory. None for a plan that is not known to overflow."""
        fits: bool | None = self["memory"]["fits"]
        return fits

    @property
    def ops(self) -> Table:
        """A row for each op, with dotted columns such as `phases.multiply`."""
        return Table(map(flattened, self["ops"]))

    @property
    def transfers(self) -> Table:
        """A row for each transfer."""
        return Table(map(flattened, self["transfers"]))

    def __repr__(self) -> str:
        cycles = (f"{self['cycles']:,} cycles" if "cycles" in self
                  else f"an estimate of {self['estimate']['cycles']:,} cycles")
        verdict = ", does not fit" if self.fits is False else ""
        return f"<tilesim.Report on {self['machine']['name']}: {cycles}{verdict}>"

    def _repr_html_(self) -> str:
        if self.page is not None:
            return framed(self.page)
        figures = flattened(self)
        headline = Table([{path: figures[path] for path in HEADLINE_FIGURES if path in figures}])
        length = itemgetter("cycles" if "cycles" in self else "estimate.cycles")
        longest = sorted(self.ops, key=length, reverse=True)
        ops = Table({name: op[name] for name in OP_COLUMNS if name in op} for op in longest)
        lines = [f"tilesim on {self['machine']['name']}", *self.messages.splitlines()]
        if "energy" in self:
            lines.append("The model of energy and area is calibrated, and not validated.")
        paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
        return f"<div>{paragraphs}{headline._repr_html_()}{ops._repr_html_()}</div>"
