"""Sweeps, validations, searches and calibrations."""
from __future__ import annotations

import itertools
import json
import os
import warnings
from typing import Mapping, Sequence

from .errors import InputError
from .inputs import Command, Document, PathLike, path_text
from .own_estimate import CostModel, add_own_estimate
from .program import Answer, ExitCode
from .results import Calibration, Folder, Result, Sweep

CALLERS_LEVEL = 3  # Of the user's call, as a warning of `answer_of` counts.


def sweep(study: Document, *, out: PathLike | None = None, jobs: int | None = None) -> Sweep:
    """Runs every point of a study, and gives a row for each.

    A point that fails has its `status` and `reason`, and draws a warning.

    Args:
        study: A YAML file, or a dictionary.
        out: A folder for the results. Points that are there already are not run again.
        jobs: How many points run at once. By default, one for each core.

    Raises:
        InputError: If the study is refused.
    """
    with Command("sweep") as command:
        folder = add_study(command, study, out, jobs)
        answer = answer_of(command)
    command.retitled(folder.path, "results.html")
    return Sweep(folder, itertools.count(), answer.messages)


def validate(study: Document | None = None, *, own_estimate: CostModel | None = None,
             out: PathLike | None = None, jobs: int | None = None) -> Result:
    """Judges a study's estimates, and its simulations where it has measurements.

    A missed tolerance is part of the result, and draws a warning.

    Args:
        study: A file, a dictionary or a folder of studies. By default, the published ones.
        own_estimate: A function from a `Point` to its cycles, to be judged against the simulation.
    """
    is_suite = study is None or (not isinstance(study, Mapping)
                                 and os.path.isdir(path_text(study, "study")))
    if own_estimate is not None and (is_suite or not callable(own_estimate)):
        raise InputError("own_estimate: it needs a function and one study; a formula goes in the "
                         "study's own key")
    with Command("validate") as command:
        folder = add_study(command, study, out, jobs)
        command.add("--json")
        answer = answer_of(command)
    page = command.retitled(folder.path, "validation.html")
    command.retitled(folder.path, "validation.json")
    points = None if is_suite else Sweep(folder, itertools.count(), answer.messages)
    result = Result(json.loads(answer.output), answer.messages, page, points)
    if own_estimate is not None:
        add_own_estimate(result, own_estimate, folder)
    return result


def search(study: Document, *, budget: int | None = None, seed: int | None = None,
           out: PathLike | None = None, jobs: int | None = None) -> Result:
    """Finds a study's best point under its constraints. If there is none, `best` is None.

    Args:
        budget: The most points to run.
        seed: Another seed tries other points.
    """
    with Command("search") as command:
        folder = add_study(command, study, out, jobs)
        command.add("--json")
        command.add_option("--budget", budget)
        command.add_option("--seed", seed)
        answer = answer_of(command)
    page = command.retitled(folder.path, "results.html")
    command.retitled(folder.path, "search.json")
    document = json.loads(answer.output)
    numbers = sorted(entry["point"] for entry in document["history"])
    return Result(document, answer.messages, page, Sweep(folder, numbers, answer.messages))


def calibrate(study: Document, fit: Sequence[str] | str, *, folds: int | None = None,
              out: PathLike | None = None, jobs: int | None = None) -> Calibration:
    """Fits machine keys to a study's measurements. With `out`, it writes `machine.yaml` there.

    Args:
        fit: The keys, as in `["machine.sync.cycles"]`.
        folds: Into how many groups the points fall, each of which is left out of one fit.
    """
    with Command("calibrate") as command:
        command.add(command.file_of(study, "study"), "--json")
        command.add_each("--fit", fit)
        command.add_option("--folds", folds)
        command.add_path("--out", out)
        command.add_option("--jobs", jobs)
        answer = answer_of(command)
    if out is not None:
        command.retitled(out, "machine.yaml")
        command.retitled(out, "calibration.json")
    if answer.messages:
        warnings.warn(answer.messages, stacklevel=2)
    return Calibration(json.loads(answer.output), answer.messages)


def add_study(command: Command, study: Document | None, out: PathLike | None,
              jobs: int | None) -> Folder:
    if study is not None:
        command.add(command.file_of(study, "study"))
    folder = Folder(None if out is None else path_text(out, "out"))
    command.add("--out", folder.path)
    command.add_option("--jobs", jobs)
    return folder


def answer_of(command: Command) -> Answer:
    """A study prints its result only once it has written its files, whatever its points did."""
    answer = command.execute()
    if not answer.output or answer.code < 0 or answer.code == ExitCode.INTERRUPTED:
        raise answer.error()
    if answer.code != 0:
        warnings.warn(answer.messages, stacklevel=CALLERS_LEVEL)
    return answer
