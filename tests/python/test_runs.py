import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pandas
import pytest

import tilesim
from tilesim.inputs import Command


def test_a_report_is_the_commands_json(worked_sum, command):
    Path("sum.yaml").write_text(json.dumps(worked_sum))
    report = tilesim.run(Path("sum.yaml"))
    assert report["cycles"] == 928
    assert report == command("run", "sum.yaml") == tilesim.run(worked_sum)
    assert pickle.loads(pickle.dumps(report)).fits is True


def test_a_plan_has_only_the_estimate(worked_sum):
    report = tilesim.plan(worked_sum)
    assert (report["estimate"]["cycles"], report.fits) == (688, None)
    assert "cycles" not in report
    assert "688" in repr(report) and "688" in report._repr_html_()


def test_a_machine_is_a_name_a_file_or_a_dictionary(worked_sum):
    Path("slow.yaml").write_text("extends: bow\nsync: {cycles: 178}")
    assert tilesim.run(worked_sum, "bow")["machine"]["name"] == "bow"
    assert tilesim.run(worked_sum, "slow.yaml")["cycles"] == 1028
    machine = tilesim.run(worked_sum, {"extends": Path("slow.yaml"), "tiles": 8})["machine"]
    assert (machine["tiles"], machine["sync"]["cycles"]) == (8, 178)


def test_settings_take_pythons_and_numpys_values(worked_sum):
    report = tilesim.run(worked_sum, set={
        "machine.tiles": numpy.int64(8), "machine.tile.memory": "1 MiB", "run.outline": False,
        "tensors.x.shape": (10, 6), "tensors.x.mapping": None})
    assert (report["machine"]["tiles"], report["machine"]["tile"]["memory"]) == (8, 2 ** 20)
    assert report["flops"] == 60


def test_paths_in_a_dictionary_start_at_the_current_folder(worked_sum, monkeypatch):
    numpy.save("x.npy", numpy.ones((20, 4), numpy.float32))
    Path("below").mkdir()
    monkeypatch.chdir("below")
    worked_sum["tensors"]["x"]["data"] = "../x.npy"
    assert tilesim.run(worked_sum, dump="arrays", check=True)["check"]["passed"]
    assert numpy.load("arrays/y.npy").tolist() == [20] * 4
    assert os.listdir() == ["arrays"]


def test_the_current_folder_need_not_be_writable(worked_sum, monkeypatch):
    write = Command.write

    def refuse_current_folder(self, text, folder, name):  # Root would ignore a folder's mode.
        if folder == os.curdir:
            raise PermissionError(folder)
        return write(self, text, folder, name)

    monkeypatch.setattr(Command, "write", refuse_current_folder)
    Path("slow.yaml").write_text("sync: {cycles: 178}")
    assert tilesim.run({**worked_sum, "machine": "slow.yaml"})["cycles"] == 1028


@pytest.mark.parametrize("arguments, message", [
    ({"set": {"machine.tilse": 64}}, "tiles"),
    ({"set": ["machine.tiles=64"]}, "no dictionary"),
    ({"set": {"machine.tiles": object()}}, "no form in YAML"),
    ({"machine": {"tiles": -1}}, "^<machine>: tiles"),
    ({"workload": {"opps": []}}, "^<workload>: .*opps"),
    ({"workload": "--help"}, "cannot read"),
    ({"workload": 3}, "no path"),
])
def test_bad_input_is_refused(worked_sum, arguments, message):
    with pytest.raises(tilesim.InputError, match=message):
        tilesim.run(**{"workload": worked_sum, **arguments})
    assert os.listdir() == []


def test_a_run_that_does_not_fit_gives_its_report(product):
    report = tilesim.run(product, set={"machine.tile.memory": "4 KiB"})
    assert report.fits is False and report["cycles"] > 0
    assert "does not fit" in report.messages and "does not fit" in report._repr_html_()


def test_a_machine_that_lacks_a_part_gives_no_report(product):
    with pytest.raises(tilesim.CapacityError, match="remote"):
        tilesim.run(product, "gc2", {"tensors.b.location": "remote"})


def test_the_ops_go_into_pandas(worked_sum):
    frame = pandas.DataFrame(tilesim.run(worked_sum).ops).set_index("name")
    assert frame.loc["y", "phases.final.copy"] == 300
    assert frame["estimate.cycles"].sum() == 688


def test_names_stay_text_in_a_notebook(worked_sum):
    name = worked_sum["ops"][0]["name"] = '"><i id=markup> 😀'
    summary, whole = tilesim.run(worked_sum), tilesim.run(worked_sum, out="out")
    assert summary["ops"][0]["name"] == name
    assert "&lt;i id=markup&gt;" in summary._repr_html_()
    assert whole._repr_html_().startswith("<iframe") and whole._repr_html_().count("<") == 2


def test_threads_run_side_by_side(worked_sum):
    def cycles(sync):
        return tilesim.run(worked_sum, {"sync": {"cycles": sync}})["cycles"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cycles, range(78, 82))) == [928, 929, 930, 931]
