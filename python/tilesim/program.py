"""Finds the `tilesim` program, and runs it."""
from __future__ import annotations

import os
import signal
import subprocess
from enum import IntEnum
from typing import NamedTuple, Sequence

from .errors import CapacityError, Error, InputError, ProgramNotFound

PROGRAM_VARIABLE = "TILESIM_PROGRAM"
SECONDS_TO_STOP = 10

# From this package's folder: in a build, build/python/tilesim, and under an installed prefix,
# lib/python3/dist-packages/tilesim.
OWN_PLACES = ("../../tilesim", "../../../../bin/tilesim")


class ExitCode(IntEnum):
    BAD_INPUT = 2
    DOES_NOT_FIT = 3
    CHECK_FAILED = 4
    INTERRUPTED = 130


class Answer(NamedTuple):
    """What the program printed, and how it ended."""

    code: int
    output: str
    messages: str

    def error(self) -> BaseException:
        """The exception that stands for an answer without a result."""
        if self.code == ExitCode.BAD_INPUT:
            return InputError(self.messages)
        if self.code == ExitCode.DOES_NOT_FIT:
            return CapacityError(self.messages)
        if self.code in (ExitCode.INTERRUPTED, -signal.SIGINT):
            return KeyboardInterrupt(self.messages)
        if self.code < 0:
            return Error(f"tilesim was ended by signal {-self.code}. {self.messages}".strip())
        return Error(self.messages or f"tilesim exited with code {self.code}, and gave no result")


def program_named(name: str) -> str | None:
    """As `shutil.which`, which takes longer to import than a small run takes."""
    folders = [""] if os.sep in name else os.get_exec_path()
    paths = (os.path.join(folder, name) for folder in folders)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def find_program() -> str:
    """The program's path: `$TILESIM_PROGRAM`, the one that came with this package, or on PATH."""
    if chosen := os.environ.get(PROGRAM_VARIABLE):
        if found := program_named(chosen):
            return found
        raise ProgramNotFound(f"{PROGRAM_VARIABLE} is '{chosen}', which is no program; "
                              "set it to the path of tilesim, or unset it")
    package = os.path.dirname(os.path.abspath(__file__))
    own = [os.path.normpath(os.path.join(package, place)) for place in OWN_PLACES]
    for candidate in [*own, "tilesim"]:
        if found := program_named(candidate):
            return found
    raise ProgramNotFound("the tilesim program is not on PATH; install it, or set "
                          f"{PROGRAM_VARIABLE} to its path, such as build/tilesim")


def stop(process: subprocess.Popen[str]) -> None:
    """Interrupts before it kills, so that a study stops its workers and keeps its points."""
    process.send_signal(signal.SIGINT)
    try:
        process.communicate(timeout=SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()


def execute(words: Sequence[str]) -> Answer:
    """Runs the program to its end. If the wait is interrupted, the program stops too."""
    with subprocess.Popen([find_program(), *words], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8",
                          errors="replace") as process:
        try:
            output, messages = process.communicate()
        except BaseException:
            stop(process)
            raise
    return Answer(process.returncode, output, messages.strip())
