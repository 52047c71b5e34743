"""Runs and plans of one workload."""
from __future__ import annotations

import json
from typing import Any, Mapping, Sequence

from .inputs import Command, Document, PathLike
from .program import ExitCode
from .reports import Report

CODES_WITH_REPORT = (0, ExitCode.DOES_NOT_FIT, ExitCode.CHECK_FAILED)


def run(workload: Document, machine: Document | None = None, set: Mapping[str, Any] | None = None,
        *, dtype: str | None = None, inputs: Sequence[PathLike] = (), check: bool = False,
        dump: PathLike | None = None, out: PathLike | None = None) -> Report:
    """Simulates a workload. One that does not fit, or fails its check, still gives its report.

    Args:
        workload: A YAML file, an ONNX model, a layer list or a `config.json`; or a dictionary.
        machine: A built-in machine's name, a file or a dictionary.
        set: Keys to change, as in `{"machine.tile.memory": "1 MiB", "params.batch": 8}`.
        dtype: The type in which to run a model's floating-point tensors.
        inputs: The data of a model's inputs, each a file or `NAME=FILE`.
        check: Whether to compute values, and compare them with the reference.
        dump: A folder for the outputs, as `.npy` files.
        out: A folder for the page, the trace and the other reports.

    Raises:
        InputError: If any of those is wrong.
    """
    with Command("run") as command:
        add_job(command, workload, machine, set, dtype, inputs)
        if check:
            command.add("--check")
        command.add_path("--dump", dump)
        return report_of(command, out)


def plan(workload: Document, machine: Document | None = None, set: Mapping[str, Any] | None = None,
         *, dtype: str | None = None, inputs: Sequence[PathLike] = (),
         out: PathLike | None = None) -> Report:
    """Plans and estimates a workload without simulating it. The arguments are those of `run`."""
    with Command("plan") as command:
        add_job(command, workload, machine, set, dtype, inputs)
        return report_of(command, out)


def add_job(command: Command, workload: Document, machine: Document | None,
            settings: Mapping[str, Any] | None, dtype: str | None,
            inputs: Sequence[PathLike]) -> None:
    command.add(command.file_of(workload, "workload"))
    if machine is not None:
        command.add("--machine", command.file_of(machine, "machine"))
    if settings is not None:
        command.add_settings(settings)
    command.add_option("--dtype", dtype)
    command.add_each("--input", inputs)


def report_of(command: Command, out: PathLike | None) -> Report:
    command.add("--json")
    command.add_path("--out", out)
    answer = command.execute()
    if answer.code not in CODES_WITH_REPORT or not answer.output:
        raise answer.error()
    page = None if out is None else command.retitled(out, "report.html")
    return Report(json.loads(answer.output), answer.messages, page)
