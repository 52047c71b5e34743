"""Runs tilesim, the simulator of tiled accelerators, and gives its results as plain data.

    report = tilesim.run("layer.yaml", machine="bow", set={"machine.tiles": 736})
    report["cycles"]

Each call starts the `tilesim` program, so threads may call side by side. See docs/python.md.
"""
from .errors import CapacityError, Error, InputError, ProgramNotFound
from .program import find_program
from .reports import Report
from .results import Point, Result, Sweep
from .runs import plan, run
from .studies import calibrate, search, sweep, validate
from .tables import Table

__version__ = "0.1.0"

__all__ = [
    "CapacityError", "Error", "InputError", "Point", "ProgramNotFound", "Report", "Result", "Sweep",
    "Table", "calibrate", "find_program", "plan", "run", "search", "sweep", "validate",
]
