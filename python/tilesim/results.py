"""What studies give."""
from __future__ import annotations

import json
import os
import shutil
import tempfile
import weakref
from typing import Any, Dict, Iterable, Mapping, NamedTuple

from .inputs import PathLike, read_text, write_whole
from .notebook import framed, table_html
from .reports import Report
from .results_csv import rows_of_csv
from .tables import Row, Table, flattened


class Folder:
    """A study's `--out` folder. Without a path it is temporary, and goes with its last user."""

    def __init__(self, path: PathLike | None) -> None:
        if path is None:
            path = tempfile.mkdtemp(prefix="tilesim-")
            weakref.finalize(self, remove_if_own, path, os.getpid())
        self.path = os.path.abspath(path)

    def read(self, *names: str) -> str:
        return read_text(os.path.join(self.path, *names))

    def write(self, name: str, text: str) -> None:
        write_whole(os.path.join(self.path, name), text)


def remove_if_own(path: str, owner: int) -> None:
    """A forked process must leave its parent's folder alone."""
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)


class Point(NamedTuple):
    """One point of a study."""

    number: int
    settings: Row
    """Its swept keys, such as `machine.tiles`, with their values."""
    params: dict[str, float]
    """All its workload's params."""
    report: Report | None
    """None if it had an error, or no plan."""


class Sweep(Table):
    """The rows of `results.csv`, each with the number of its `point`.

    Attributes:
        messages: What the program said beside the table.
    """

    def __init__(self, folder: Folder, numbers: Iterable[int], messages: str) -> None:
        self._rows = dict(zip(numbers, rows_of_csv(folder.read("results.csv"))))
        super().__init__({"point": number, **row} for number, row in self._rows.items())
        self._folder = folder
        self.messages = messages

    def point(self, number: int) -> Point:
        """The point with this number, and its report."""
        row = self._rows[number]
        keys = list(row)[:list(row).index("status")]
        settings = {key: row[key] for key in keys if row[key] is not None}
        params = json.loads(self._folder.read("points", str(number), "point.json"))["params"]
        if row["cycles"] is None:
            return Point(number, settings, params, None)
        report = json.loads(self._folder.read("points", str(number), "report.json"))
        return Point(number, settings, params, Report(report, row["reason"] or ""))


class Result(Dict[str, Any]):
    """The JSON of a validation, a search or a calibration.

    Attributes:
        messages: What the program said beside it, such as which tolerance is missed.
        page: The text of its HTML page, if it has one.
        points: The points that ran, if it is of one study's validation or search.
    """

    def __init__(self, document: Mapping[str, Any], messages: str = "", page: str | None = None,
                 points: Sweep | None = None) -> None:
        super().__init__(document)
        self.messages = messages
        self.page = page
        self.points = points

    def table(self, path: str) -> Table:
        """One of its lists, such as `front` or `measured.rows`, with dotted columns."""
        entries: Any = self
        for key in path.split("."):
            entries = entries[key] if entries is not None else None
        return Table(map(flattened, entries or []))

    def _repr_html_(self) -> str:
        if self.page is not None:
            return framed(self.page)
        figures = flattened(self).items()
        return table_html(Table({"key": key, "value": value} for key, value in figures
                                if not isinstance(value, list)))


class Calibration(Result):
    """The JSON of a calibration. Its `machine_file` serves as the `machine` of `run`."""

    @property
    def settings(self) -> dict[str, str]:
        """The fitted keys with their units, as `set` takes them."""
        return {key["key"]: key["after"] for key in self["keys"]}
