"""The report of a run or a plan."""
from __future__ import annotations

from typing import Any, Dict, Mapping

from .tables import Table, flattened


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
        from .notebook import report_html
        return report_html(self)
