import json
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

import tilesim
from workloads import MARKUP, PRODUCT, WORKED_SUM

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RESULTS = "out/results.html"
VALIDATION = "out/validation.html"
LINES = "plot.data.datasets.filter(line => line.showLine)"


def sweep_sum(axes, **keys):
    """The sum's cycles are 850 more than `machine.sync.cycles`."""
    study = {"workload": WORKED_SUM, "sweep": axes, **keys}
    return tilesim.sweep(study, out="out")


def test_a_point_opens_its_report_from_the_table_and_from_the_plot(show):
    sweep_sum({"machine.sync.cycles": [50, 100, 150]})
    page = show(RESULTS)
    page.one("tr.leads:nth-child(2)").send_keys(Keys.ENTER)
    assert page.one("dialog .card").text.split("\n")[:2] == ["Simulated", "950"]
    assert page.rows("The longest ops and transfers")[0][:2] == ["y", "reduce"]
    assert json.loads(Path("out", page.one("dialog a").text).read_text())["cycles"] == 950
    assert page.audit() == []
    page.one("dialog header button").click()
    x, y = page.chart("Results", "['x', 'y'].map(side => plot.getDatasetMeta(0).data[2][side])")
    page.point_at("Results", x, y).click().perform()
    WebDriverWait(page.driver, 10).until(lambda _: page.all("dialog"))
    assert page.one("dialog h1").text == "Point 2"


def test_lines_are_coloured_and_filtered_as_chosen(show):
    sweep_sum({"machine.exchange.base_latency": range(50, 57), "machine.tile.launch_cycles": [7, 9],
               "machine.sync.cycles": [50, 100]})
    page = show(RESULTS)

    def lines_and_colours():
        colours = page.chart("Results", f"{LINES}.map(line => line.borderColor)")
        return len(colours), len(set(colours))

    assert lines_and_colours() == (14, 7)
    page.choose("Colour by", "every other axis")
    assert lines_and_colours() == (14, 14)
    page.choose("machine.tile.launch_cycles", "launch_cycles 9")
    assert lines_and_colours() == (7, 7)


def test_a_long_table_sorts_and_always_lists_the_front(show):
    sweep_sum({"machine.sync.cycles": range(510, 0, -1)}, machine={"tiles": 2})
    page = show(RESULTS)
    rows = page.rows("Points", "tr.leads")
    assert len(rows) == 501 and rows[-1][0] == "509 ★"
    page.one('[aria-label="Sort by seconds"]').click()
    assert page.rows("Points")[0][0] == "509 ★"
    page.one("td button.plain").click()
    assert len(page.rows("Points")) == 510


def test_sizes_are_numbers_and_ticks_are_round(show):
    sizes = ["1 MiB", "4 KiB", "64 KiB", "512 KiB"]
    tilesim.sweep({"workload": PRODUCT, "sweep": {"params.n": [64, 512],
                                                  "machine.tile.memory": sizes}}, out="out")
    page = show(RESULTS)
    assert page.ticks("Results", "x") == ["4 KiB", "64 KiB", "512 KiB", "1 MiB"]
    page.choose("Plot", "peak_tile_bytes")
    for ticks in (page.ticks("Results", "y"), page.ticks("The front", "x")):
        assert len(ticks) > 2 and all(tick.removesuffix(" KiB").isdigit() for tick in ticks)
    dots, *_, crosses = page.chart("Results", """plot.data.datasets.map((_, i) => ({
        radius: plot.getDatasetMeta(i).data[0].options.radius,
        depth: plot.getDatasetMeta(i).order}))""")
    assert crosses["radius"] > dots["radius"] and crosses["depth"] < dots["depth"]
    page.one('[aria-label="Sort by memory"]').click()
    assert [row[2] for row in page.rows("Points")][::2] == ["4 KiB", "64 KiB", "512 KiB", "1 MiB"]


def test_the_studys_own_columns_come_first(show):
    designs = [{"label": MARKUP, "machine.sync.cycles": 50, "machine.tile.workers": 6},
               {"label": "small", "machine.tile.memory": "3 KiB"}]
    sweep_sum({"design": designs}, columns={"twice": "$(2 * cycles)"})
    page = show(RESULTS, width=360, scheme="dark")
    assert page.rows("Points", "thead tr")[0][:4] == ["point", "label", "status", "twice"]
    assert page.rows("Points")[0][:4] == ["0 ★", MARKUP, "ok", "1,800"]
    assert page.audit() == []


def test_the_front_is_of_the_cost_that_is_chosen(show):
    sweep_sum({"machine.tile.memory": ["64 KiB", "32 KiB"]})
    page = show(RESULTS)
    page.choose("Time against", "area.mm2")
    assert [row[0] for row in page.rows("Points")] == ["0", "1 ★"]


def test_a_search_shows_its_best_and_its_front(show):
    study = {"workload": PRODUCT, "sweep": {"machine.tiles": [1, 4, 16, 64]},
             "minimize": "$(cycles)", "subject_to": ["$(machine.tiles <= 16)"]}
    best = tilesim.search(study, out="out")["best"]
    page = show(RESULTS)
    assert page.cards()["Least cycles"] == f"{best['value']:,} | tiles 16"
    assert [row[1] for row in page.rows("The front")] == ["tiles 16", "tiles 4", "tiles 1"]
    assert page.chart("The front", "plot.data.datasets[0].data.map(dot => dot.x)") == [1, 4, 16]
    assert page.audit() == []
    page.one(".card button").click()
    assert page.one("dialog h1").text == "Point 2"


def test_a_key_with_one_value_left_is_not_the_default_but_can_be_plotted(show):
    study = {"workload": PRODUCT, "sweep": {"params.n": [64, 128], "machine.tiles": [16, 2944]},
             "minimize": "$(cycles)", "subject_to": ["$(machine.tiles <= 16)"]}
    tilesim.search(study, out="out")
    page = show(RESULTS)
    assert page.ticks("Results", "x") == ["64", "128"]
    page.choose("Against", "machine.tiles")
    assert page.ticks("Results", "x") == ["16"]
    assert page.chart("Results", "plot.scales.x.min < 16 && 16 < plot.scales.x.max")


def test_counts_are_plural_and_a_bandwidth_says_whose_it_is(show):
    sweep_sum({"machine.tile.memory": ["3 KiB", "64 KiB"],
               "machine.remote.bandwidth": ["1 GB/s", "2 GB/s"]})
    page = show(RESULTS)
    assert page.cards()["Points"] == "4 | 2 do not fit, 2 ok"
    assert page.term("remote.bandwidth").is_displayed() and page.term("memory").is_displayed()


def test_a_studys_own_estimate_is_drawn(show):
    study = {"workload": WORKED_SUM, "sweep": {"machine.sync.cycles": [50, 150]},
             "own_estimate": "$(450)"}
    tilesim.validate(study, out="out")
    page = show(VALIDATION)
    canvas = page.one("canvas", page.section("Your estimate against the simulation"))
    lines = page.script("return Chart.getChart(arguments[0]).data.datasets.map(line => "
                        "line.data.map(dot => [dot.x, dot.y]).sort((a, b) => a[0] - b[0]))", canvas)
    assert [[900, 450], [1000, 450]] in lines


def measured_study(cycles, tolerance):
    cases = [{"label": "near", "measured.cycles": 928, "measured.memory.peak_tile_bytes": 1},
             {"label": MARKUP, "measured.cycles": cycles}]
    return {"workload": WORKED_SUM, "sweep": {"case": cases},
            "tolerance": {"cycles": tolerance}, "measurements": {"source": MARKUP}}


def test_each_error_says_of_what_and_against_what(show):
    tilesim.validate(measured_study(464, 0.6), own_estimate=lambda point: 1160, out="out")
    page = show(VALIDATION)
    errors = {name: text.split(" | ")[0] for name, text in page.cards().items()}
    assert next(iter(errors)) == "Simulated cycles against silicon"
    assert errors["Simulated cycles against silicon"] == "50.0%"
    assert errors["Ops' estimated cycles against the simulation"] == f"{240 / 928:.1%}"
    assert errors["Your estimate against the simulation"] == "25.0%"
    assert "Simulated memory.peak_tile_bytes against silicon" in errors
    assert page.rows("cycles against silicon", "tr.marked")[0][0] == f"1{MARKUP}worst"
    assert "50.0%, within its guard of 60.0%" in page.findings("Guard against drift")["cycles"]
    assert page.audit() == []


def validate_suite(**studies):
    Path("suite").mkdir()
    for name, study in studies.items():
        Path("suite", f"{name}.yaml").write_text(json.dumps(study))
    tilesim.validate("suite", out="out")


def test_a_guard_that_holds_does_not_read_as_accuracy(show):
    validate_suite(close=measured_study(928, 0.1), far=measured_study(464, 0.6))
    page = show(VALIDATION)
    assert page.titles() == ["The simulation against silicon", "Guards against drift"]
    assert "no claim of accuracy" in page.section("Guards against drift").text
    rows = [row for row in page.rows("The simulation against silicon") if row[1] == "cycles"]
    assert [(row[0], row[2], row[8]) for row in rows] == [("far", "50.0%", "60.0%"),
                                                          ("close", "0.0%", "10.0%")]
    assert page.all("tr.marked .badge")[0].text == "worst" and page.audit() == []


def test_a_miss_names_its_study_and_leads_to_it(show):
    models = {"workload": PRODUCT, "sweep": {"ops.y.cost_model": ["vendor", "corrected"],
                                             "ops.y.plan_rank": [0, 1]}}
    validate_suite(close=measured_study(928, 0.1), far=measured_study(464, 0.2), models=models)
    page = show(VALIDATION, width=360, scheme="dark")
    assert page.findings("Guards against drift") == {
        "far": "the mean absolute error in cycles is 50.0%, past its guard of 20.0%"}
    assert page.audit() == []
    page.one(".alarm a").click()
    assert page.titles()[0] == "Guard against drift" and page.one("h1").text == "far.yaml"
    page = show("out/models/validation.html")
    assert {"Mean gain", "Mean regret"} <= page.cards().keys() and page.audit() == []
