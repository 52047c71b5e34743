import gc
import json
import os
import tempfile
from pathlib import Path

import numpy
import pandas
import pytest

import tilesim


@pytest.fixture
def syncs(worked_sum):
    """The sum has one sync, so its cycles are 850 more than that."""
    return {"workload": worked_sum, "sweep": {"machine.sync.cycles": range(50, 200, 50)}}


def test_a_sweep_goes_into_pandas(syncs):
    syncs["sweep"]["label"] = ["007", "=1+1"]
    table = tilesim.sweep({**syncs, "columns": {"twice": "$(2 * cycles)"}})
    frame = pandas.DataFrame(table)
    assert frame["cycles"].tolist() == [900, 900, 950, 950, 1000, 1000]
    assert (frame["twice"] == 2 * frame["cycles"]).all()
    assert frame["label"].tolist()[:2] == ["007", "=1+1"]
    point = table.point(2)
    assert point.settings == {"machine.sync.cycles": 100, "label": "007"}
    assert point.report["cycles"] == 950


def test_a_temporary_folder_goes_with_its_table(syncs, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    table = tilesim.sweep(syncs)
    assert len(os.listdir()) == 1
    del table
    gc.collect()
    assert os.listdir() == []


def test_a_sweep_of_a_dictionary_resumes(syncs):
    tilesim.sweep(syncs, out="out", jobs=1)
    first = Path("out/points/0/report.json").stat().st_mtime_ns
    assert len(tilesim.sweep(syncs, out="out")) == 3
    assert Path("out/points/0/report.json").stat().st_mtime_ns == first
    assert '"title":"<study>"' in Path("out/results.html").read_text()


def test_a_refused_study_does_not_give_earlier_results(syncs):
    tilesim.sweep(syncs, out="out")
    with pytest.raises(tilesim.InputError, match="tilse"):
        tilesim.sweep({**syncs, "sweep": {"machine.tilse": [1]}}, out="out")


def test_a_point_that_fails_is_a_row_and_a_warning(worked_sum):
    axes = {"machine.tiles": [2, 4], "tensors.x.mapping.tiles": [2, 4]}
    with pytest.warns(UserWarning, match="point 1"):
        table = tilesim.sweep({"workload": worked_sum, "sweep": axes})
    assert [row["status"] for row in table] == ["ok", "error", "ok", "ok"]
    assert table.point(1).report is None


def test_a_missed_tolerance_is_a_result(worked_sum):
    study = {"workload": worked_sum, "sweep": {"measured.cycles": 464}, "tolerance": 0.1}
    with pytest.warns(UserWarning, match="past the tolerance"):
        result = tilesim.validate(study)
    assert result["measured"]["passed"] is False
    assert result.table("measured.rows")[0]["simulation_error"] == 1


def test_a_function_is_judged_as_a_formula_is(product):
    cases = [{"params.n": n, "measured.cycles": 100 * n} for n in (16, 64, 256)]
    study = {"workload": product, "sweep": {"case": cases}}
    Path("study.yaml").write_text(json.dumps(study))
    formula = tilesim.validate({**study, "own_estimate": "$(flops / 50 + n)"})["own_estimate"]
    result = tilesim.validate(
        "study.yaml", out="out", own_estimate=lambda at: at.report["flops"] / 50 + at.params["n"])
    own = result["own_estimate"]
    assert own.keys() == formula.keys() and own["cases"] == 3
    for key in own.keys() - {"formula", "rows"}:
        assert own[key] == pytest.approx(formula[key])
    assert json.loads(Path("out/validation.json").read_text()) == result
    assert "\\u003clambda>" in Path("out/validation.html").read_text()


def test_a_function_may_leave_points_out(syncs):
    def model(point):
        sync = point.settings["machine.sync.cycles"]
        return None if sync == 50 else 1.25 * (850 + sync)

    own = tilesim.validate(syncs, own_estimate=model)["own_estimate"]
    assert (own["cases"], own["points_without_value"]) == (2, 1)
    assert own["mean_error"] == pytest.approx(0.25)


@pytest.mark.parametrize("value", ["quick", float("nan"), None])
def test_a_function_must_give_cycles(syncs, value):
    with pytest.raises(tilesim.InputError, match="own_estimate"):
        tilesim.validate(syncs, own_estimate=lambda point: value)


def test_a_search_gives_the_best_and_its_points(syncs):
    found = tilesim.search({**syncs, "minimize": "$(cycles)", "subject_to": ["$(cycles > 920)"]})
    assert found["best"]["settings"] == {"machine.sync.cycles": 100}
    assert found.points.point(found["best"]["point"]).report["cycles"] == 950
    assert pandas.DataFrame(found.table("front"))["value"][0] == 950


def test_a_calibration_finds_the_sync(worked_sum):
    study = {"workload": worked_sum, "sweep": {"measured.cycles": [1150, 1150]}}
    result = tilesim.calibrate(study, "machine.sync.cycles", folds=0, out="out")
    assert result["fitted"] == {"machine.sync.cycles": 300}
    assert tilesim.run(worked_sum, "out/machine.yaml")["cycles"] == 1150


def test_a_calibration_feeds_a_run(worked_sum):
    study = {"workload": worked_sum, "sweep": {"measured.seconds": [928e-9, 928e-9]}}
    result = tilesim.calibrate(study, "clock", folds=0)
    for fitted in ({"set": result.settings}, {"machine": result["machine_file"]}):
        assert tilesim.run(worked_sum, **fitted)["seconds"] == pytest.approx(928e-9)
    assert os.listdir() == []


def test_a_calibrations_files_name_no_hidden_file(worked_sum):
    study = {"workload": worked_sum, "sweep": {"measured.cycles": [1150, 1150]}}
    result = tilesim.calibrate(study, "sync.cycles", folds=0, out="out")
    assert json.loads(Path("out/calibration.json").read_text())["study"] == "<study>"
    assert "2 measurements in <study>\n" in Path("out/machine.yaml").read_text()
    assert tilesim.run(worked_sum, set=result.settings)["cycles"] == 1150


@pytest.mark.parametrize("value", [numpy.array([1, 2]), numpy.array([1]), 10**5000, 10**30, True,
                                   numpy.True_, -5, 1j], ids=lambda value: type(value).__name__)
def test_an_estimate_that_is_no_count_of_cycles_is_refused(syncs, value):
    with pytest.raises(tilesim.InputError, match="own_estimate: it gave .* for point 0"):
        tilesim.validate(syncs, own_estimate=lambda point: value)


def test_an_estimate_may_be_a_number_of_numpys(syncs):
    result = tilesim.validate(syncs, own_estimate=lambda point: numpy.float32(450))
    assert result["own_estimate"]["rows"][0]["error"] == -0.5
