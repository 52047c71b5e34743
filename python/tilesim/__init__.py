"""Runs tilesim, the simulator of tiled accelerators, and gives its results as plain data.

    report = tilesim.run("layer.yaml", machine="bow", set={"machine.tiles": 736})
    report["cycles"]

Each call starts the `tilesim` program, so threads may call side by side. See docs/python.md.
"""
from importlib import import_module
from typing import TYPE_CHECKING

from .errors import CapacityError, Error, InputError, ProgramNotFound
from .program import find_program
from .reports import Report
from .runs import plan, run
from .tables import Table

__version__ = "0.1.0"

__all__ = [
    "Calibration", "CapacityError", "Error", "InputError", "Point", "ProgramNotFound", "Report",
    "Result", "Sweep", "Table", "calibrate", "find_program", "plan", "run", "search", "sweep",
    "validate",
]

if TYPE_CHECKING:
    from .results import Calibration, Point, Result, Sweep
    from .studies import calibrate, search, sweep, validate
else:
    def __getattr__(name):
        """Studies load on first use, since importing them takes as long as a small run."""
        if name not in __all__:
            raise AttributeError(f"module 'tilesim' has no attribute '{name}'")
        return getattr(import_module(".results" if name.istitle() else ".studies", __name__), name)

    def __dir__():
        return [*__all__, "__version__"]
