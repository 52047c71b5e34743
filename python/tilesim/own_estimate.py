"""Judges a cost model that is a Python function. The program computes all the statistics."""
from __future__ import annotations

import json
import reprlib
from typing import Any, Callable, Optional, Sequence

from .errors import InputError
from .inputs import Command
from .results import Folder, Point, Result, Sweep

CostModel = Callable[[Point], Optional[float]]
"""Gives a point's cycles, or None to leave the point out."""

# The least that there is to simulate.
EMPTY_WORKLOAD = {"machine": {"tiles": 1}, "tensors": {"x": {"shape": [1]}},
                  "ops": [{"name": "y", "op": "relu", "inputs": ["x"]}]}
DATA_TAG = '<script type="application/json" id="data">'
MOST_CYCLES = 2**63 - 1  # What the program can count.


def errors_of(pairs: Sequence[tuple[float, float]], scratch: Folder) -> dict[str, Any] | None:
    """The usual group of errors of (estimate, truth) pairs, or None if there are none.

    The pairs are the given and the measured figures of a study that simulates next to nothing.
    """
    if not pairs:
        return None
    cases = [{"given.estimate": estimate, "measured.cycles": truth} for estimate, truth in pairs]
    study = {"workload": EMPTY_WORKLOAD, "sweep": {"case": cases},
             "own_estimate": "$(given.estimate)"}
    with Command("validate") as command:
        command.add(command.file_of(study, "study"), "--json", "--out", scratch.path)
        answer = command.execute()
    if answer.code != 0:
        raise answer.error()
    errors: dict[str, Any] = json.loads(answer.output)["own_estimate"]["against_measured"]
    return errors


def cycles_in(value: Any) -> float | None:
    """None unless it is one number, of Python's or NumPy's, that can be a count of cycles."""
    number = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(number, bool) or not hasattr(number, "__float__"):
        return None
    try:
        cycles = float(number)
    except (OverflowError, TypeError, ValueError):
        return None
    return cycles if 0 <= cycles <= MOST_CYCLES else None


def estimate_of(model: CostModel, point: Point) -> float | None:
    value = model(point)
    cycles = cycles_in(value)
    if cycles is None and value is not None:
        is_huge = isinstance(value, int) and abs(value) > MOST_CYCLES  # Python may not print it.
        given = "a huge integer" if is_huge else reprlib.repr(value)
        raise InputError(f"own_estimate: it gave {given} for point {point.number}; return one "
                         "number of cycles from 0 to 2**63 - 1, or None to leave the point out")
    return cycles


def cases_of(model: CostModel, points: Sweep) -> list[dict[str, Any]]:
    """A case for each point that fits and takes any time."""
    cases = []
    for number, row in enumerate(points):
        point = points.point(number)
        if row["status"] != "ok" or point.report is None or not row["cycles"]:
            continue
        planned = point.report["estimate"]
        label = point.settings.get("label") or ", ".join(map(str, point.settings.values()))
        cases.append({"point": number, "label": label, "simulated": row["cycles"],
                      "planned": planned["cycles"] + planned["transfer_cycles"],
                      "measured": point.settings.get("measured.cycles"),
                      "estimated": estimate_of(model, point)})
    return cases


def judged(model: CostModel, points: Sweep) -> dict[str, Any]:
    """What a study's own formula gives as `own_estimate`."""
    all_cases = cases_of(model, points)
    cases = [case for case in all_cases if case["estimated"] is not None]
    scratch = Folder(None)

    def errors(value: str, truth: str) -> dict[str, Any] | None:
        return errors_of([(case[value], case[truth]) for case in cases if case[truth]], scratch)

    own = errors("estimated", "simulated")
    if own is None:
        raise InputError("own_estimate: it has no value at any point that fits; "
                         "return a number of cycles, and check that some points fit")
    rows = [{**{key: case[key] for key in ("point", "label", "simulated", "estimated")},
             "error": case["estimated"] / case["simulated"] - 1} for case in cases]
    return {"formula": getattr(model, "__name__", type(model).__name__), **own,
            "points_without_value": len(all_cases) - len(cases),
            "planners": errors("planned", "simulated"),
            "against_measured": errors("estimated", "measured"), "rows": rows}


def with_own_estimate(page: str, own_estimate: dict[str, Any]) -> str:
    head, rest = page.split(DATA_TAG, 1)
    text, tail = rest.split("</script>", 1)
    data = json.dumps({**json.loads(text), "own_estimate": own_estimate})
    return head + DATA_TAG + data.replace("<", "\\u003c") + "</script>" + tail


def add_own_estimate(result: Result, model: CostModel, folder: Folder) -> None:
    """Adds it to a study's validation, and to the files in its folder."""
    assert result.points is not None and result.page is not None
    result["own_estimate"] = judged(model, result.points)
    result.page = with_own_estimate(result.page, result["own_estimate"])
    folder.write("validation.json", json.dumps(result, indent=2) + "\n")
    folder.write("validation.html", result.page)
