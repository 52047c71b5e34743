"""The tests import the package that PYTHONPATH names, and each works in an empty folder."""
import json
import subprocess

import pytest

import tilesim


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TILESIM_PROGRAM", raising=False)


@pytest.fixture
def worked_sum():
    """The example that docs/timing.md works by hand: 928 cycles, and an estimate of 688."""
    return {"tensors": {"x": {"shape": [20, 4], "mapping": {"tiles": 2}}},
            "ops": [{"name": "y", "op": "reduce", "inputs": ["x"], "dims": [0]}]}


@pytest.fixture
def product():
    return {"machine": {"tiles": 16}, "params": {"n": 64},
            "tensors": {"a": {"shape": ["$n", 64]}, "b": {"shape": [64, 64]}},
            "ops": [{"name": "y", "op": "matmul", "inputs": ["a", "b"]}]}


@pytest.fixture
def command():
    """Gives the JSON that the program itself prints."""
    def printed(*words):
        done = subprocess.run([tilesim.find_program(), *words, "--json"], capture_output=True)
        return json.loads(done.stdout)
    return printed
