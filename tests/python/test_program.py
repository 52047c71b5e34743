import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tilesim


def pretend_program(monkeypatch, script):
    path = Path("pretend").absolute()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("TILESIM_PROGRAM", str(path))


def test_the_package_has_the_programs_version():
    printed = subprocess.check_output([tilesim.find_program(), "--version"], text=True)
    assert printed.split() == ["tilesim", tilesim.__version__]


def test_a_package_on_its_own_looks_on_the_path():
    shutil.copytree(Path(tilesim.__file__).parent, "site/packages/tilesim")

    def found(path):
        script = "import tilesim; print(tilesim.find_program())"
        return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True,
                              env={"PYTHONPATH": "site/packages", "PATH": path})

    program = tilesim.find_program()
    assert found(os.path.dirname(program)).stdout.strip() == program
    assert "ProgramNotFound: the tilesim program is not on PATH" in found("nowhere").stderr


def test_a_run_imports_nothing_that_is_slow_and_needless(worked_sum):
    script = f"import sys, tilesim; tilesim.run({worked_sum}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-S", "-c", script], text=True).split()
    assert "tilesim.runs" in modules
    assert not {"tilesim.studies", "tempfile", "shutil", "html", "csv"} & set(modules)


def test_a_wrong_variable_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("TILESIM_PROGRAM", "absent")
    with pytest.raises(tilesim.ProgramNotFound, match="TILESIM_PROGRAM is 'absent'"):
        tilesim.run("w.yaml")


@pytest.mark.parametrize("script, message", [
    ("echo out of memory >&2; exit 1", "out of memory"), ("kill -9 $$", "signal 9")])
def test_a_failure_is_not_blamed_on_the_input(monkeypatch, script, message):
    pretend_program(monkeypatch, script)
    with pytest.raises(tilesim.Error, match=message) as caught:
        tilesim.run("w.yaml")
    assert not isinstance(caught.value, tilesim.InputError)


def test_an_interrupt_stops_the_program(monkeypatch):
    # The first write is larger than a pipe, so Python is waiting when the signal comes.
    pretend_program(monkeypatch, "trap 'touch stopped; exit 130' INT; head -c 200000 /dev/zero\n"
                                 "kill -INT $PPID; while true; do sleep 0.05; done")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        tilesim.run({})
    assert sorted(os.listdir()) == ["pretend", "stopped"]
