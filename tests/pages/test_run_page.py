import itertools
import re

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

import tilesim
from browser import number
from workloads import (EXAMPLES, LANGUAGE_MODEL, MARKUP, OVERFLOWING, PIPELINE, PRODUCT, REPLICAS,
                       STREAM, WORKED_SUM)

PAGE = "out/report.html"
OPS = "Estimate beside simulation"


def run(workload, **settings):
    """A double underscore in a setting's name stands for a dot."""
    changes = {key.replace("__", "."): value for key, value in settings.items()}
    return tilesim.run(workload, set=changes, out="out")


def test_an_overflow_says_where_by_how_much_and_what_to_do(show):
    report = run(OVERFLOWING)
    need = report["memory"]["peak_tile_bytes"]
    said = show(PAGE).findings("It does not fit")
    assert said["Fullest"] == f"tile 0 of chip 1 needs {need:,} bytes, and has 638,976"
    assert said["Over by"] == f"{need - 624 * 1024:,} bytes"
    assert said["Tiles over"] == "2 of 2,944"
    assert said["During"].startswith(MARKUP)
    assert said["It holds"].startswith("big 1 MiB")
    assert said["Remedy"][1:-1] in report.messages


def test_an_overflow_shows_the_settings_that_were_tried(show):
    report = run(EXAMPLES / "train_mlp.yaml", params__last_stage=1, machine__tiles=64,
                 machine__tile__memory="24 KiB")
    assert report.messages.endswith(show(PAGE).findings("It does not fit")["Tried"])


def test_the_charts_of_an_overflow_pass_the_capacity_and_mark_its_tiles(show):
    need = run(OVERFLOWING)["memory"]["peak_tile_bytes"]
    page = show(PAGE)
    assert page.chart("Live bytes", "Math.max(...plot.data.datasets[0].data.map(p => p.y))") == need
    assert page.chart("Memory per tile", "plot.data.datasets[1].data.map(p => p.x)") == [1472, 1473]
    x = page.chart("Memory per tile", "plot.scales.x.getPixelForValue(1472)")
    page.point_at("Memory per tile", x + 3, 100).perform()
    title = WebDriverWait(page.driver, 10).until(
        lambda _: page.chart("Memory per tile", "plot.tooltip.title?.[0]"))
    assert title == "tile 0 of chip 1"
    page.point_at("The tiles of each chip", 3, 0).perform()
    assert "over its memory" in page.section("The chips").text


def test_phases_and_causes_each_add_up_to_the_gap(show):
    run(WORKED_SUM)
    page = show(PAGE)
    op, *phases, [causes] = page.rows(OPS)
    gap = page.rows(OPS, "thead tr")[0].index("gap")
    assert op[gap] == "+240"
    assert [number(phase[gap]) for phase in phases] == [-56, 52, 300, -56]
    assert [phase[gap + 2] for phase in phases] == [
        "kernel pricing -56", "exchange +52", "copies +300", "kernel pricing -56"]
    assert re.findall(r"([a-z ]+) ([-+]\d+)", causes.split(":")[1]) == [
        ("copies", "+300"), ("kernel pricing", "-112"), ("exchange", "+52")]
    page.actions().move_to_element(page.term("copies")).perform()
    assert "on-tile copies, in whichever phase" in page.tip()
    page.one("tr.opens td").click()
    assert len(page.rows(OPS)) == 1


def test_a_pipeline_names_its_limiting_chip_and_its_steady_rate(show):
    report = run(PIPELINE)
    page = show(PAGE)
    assert page.findings("Bottleneck")["Limiting chip"].startswith("chip 1, busy for")
    chips = page.rows("Chip by chip")
    assert [chip[0] for chip in chips] == ["0", "1limiting"]
    assert [number(chip[3]) for chip in chips] == [op["cycles"] for op in report["ops"]]
    flops_a_step = 2 * 256 * 128 * (128 + 512)
    steady = flops_a_step * 1.33e9 / report["step_cycles"]
    assert steady > 1.03 * report["flops"] / report["seconds"]
    assert page.cards()["Steady rate"].startswith(f"{steady / 1e9:.3g} GFLOP/s")


def test_an_estimate_says_when_it_adds_up_chips(show):
    run(PIPELINE)
    assert show(PAGE).cards()["Estimate"].endswith(", summed over the chips")
    run(REPLICAS)
    assert "summed" not in show(PAGE).cards()["Estimate"]


def test_no_card_takes_a_row_by_itself(show):
    run(PRODUCT)
    for width in (700, 900, 1040, 1100):
        tops = [card.location["y"] for card in show(PAGE, width=width).all(".card")]
        assert all(tops.count(top) > 1 for top in tops)


def test_the_timeline_marks_the_steps(show):
    run(PIPELINE, run__steps=1000)
    labels = [label["text"] for label in show(PAGE).written_on("Timeline")]
    assert {"step 1", "step 2", "draining"} <= set(labels)


def test_collectives_count_as_the_links(show):
    report = run(REPLICAS, machine__link__bandwidth="100 MB/s")
    said = show(PAGE).findings("Bottleneck")
    share = report["ops"][1]["cycles"] / report["cycles"]
    assert said["Bound by"] == f"the chip links, busy for {share:.1%} of the run"
    assert said["To lift it"].endswith("machine.link.bandwidth")


FAST_REMOTE = {"machine__remote__bandwidth": "3000 GB/s",
               "machine__remote__gateway_bandwidth": "3000 GB/s"}


@pytest.mark.parametrize("workload, settings, key, better", [
    (STREAM, {}, "remote.bandwidth", "14 GB/s"),
    (STREAM, {"run__replicas": 4}, "remote.gateway_bandwidth", "28 GB/s"),
    (STREAM, FAST_REMOTE, "gateway.packet_cycles", 9),
    (STREAM, {"tensors__x__shape": [64]}, "remote.latency", "4 us"),
    (STREAM, {"tensors__x__location": "host"}, "host.bandwidth", "11 GB/s"),
    (PIPELINE, {}, "tiles", 32),
])
def test_the_key_that_is_named_lifts_the_limit(show, workload, settings, key, better):
    before = run(workload, **settings)["cycles"]
    assert show(PAGE).one(".findings code").text == f"machine.{key}"
    assert run(workload, **settings, **{f"machine.{key}": better})["cycles"] < 0.8 * before


def test_definitions_come_by_mouse_and_by_keyboard(show):
    run(PRODUCT)
    page = show(PAGE)
    page.actions().send_keys(Keys.TAB).perform()
    assert page.tip().startswith("Simulated tile clocks")
    page.actions().send_keys(Keys.ESCAPE).perform()
    assert page.tip() == ""
    page.one("summary").click()
    for label, words in [("multiply", "kernel multiplies"), ("partition", "splits of [m, k, n]"),
                         ("sync.cycles", "last arrival")]:
        page.actions().move_to_element(page.term(label)).perform()
        assert words in page.tip()
        page.actions().move_by_offset(0, 300 if label == "multiply" else -300).perform()
        page.term(label).send_keys(Keys.SHIFT)
        assert words in page.tip()


def test_a_drag_shows_its_selection_and_may_end_past_the_edge(show):
    run(WORKED_SUM)
    page = show(PAGE)
    width = page.canvas("Timeline").size["width"]
    page.point_at("Timeline", width - 300, 20).click_and_hold().move_by_offset(100, 0).perform()
    selection = page.all(".selection")[0]
    assert selection.is_displayed() and selection.size["width"] == pytest.approx(100, abs=1)
    page.actions().move_by_offset(220, -60).release().perform()
    controls = page.all(".controls", page.section("Timeline"))[0]
    assert re.search(r"cycles 6\d\d to 928", controls.text) and not selection.is_displayed()
    page.one("button", controls).click()
    assert "cycles 0 to 928" in controls.text


def test_the_timelines_labels_do_not_collide(show):
    run(PIPELINE, run__steps=1_000_000)
    labels = show(PAGE, width=960).written_on("Timeline")
    labels = {(label["y"], label["left"], label["right"]) for label in labels}
    assert len(labels) > 10
    for (y, _, right), (next_y, next_left, _) in itertools.pairwise(sorted(labels)):
        assert y != next_y or right < next_left


def test_training_is_divided_by_part_and_by_chip(show):
    report = run(EXAMPLES / "train_mlp.yaml", params__last_stage=1, machine__tiles=32)
    page = show(PAGE)
    assert page.findings("Training")["Each step"].startswith("8 micro-batches through 2 stages")
    bubbles = [chip["cycles"]["bubbles"] / report["cycles"] for chip in report["training"]["chips"]]
    assert [row[2] for row in page.rows("Training")] == [f"{share:.1%}" for share in bubbles]
    assert page.cards()["Samples a second"].endswith("128 a step")
    assert {"step 1", "step 2"} <= {label["text"] for label in page.written_on("Timeline")}
    assert page.audit() == []


def test_a_language_model_shows_its_tokens(show):
    report = run(LANGUAGE_MODEL, machine__tiles=32, params__batch=2, params__context=32)
    page = show(PAGE)
    assert page.cards()["Tokens a second"] == f"{2 / report['seconds']:,.0f} | 2 a step"
    assert page.audit() == []


def test_energy_and_area_come_with_their_caveat(show):
    report = run(PRODUCT)
    page = show(PAGE)
    assert page.cards()["Area of a chip"] == (
        f"{report['area']['mm2']:.0f} mm² | calibrated, not validated")
    assert "none validates it" in page.section("Energy and area").text
    assert page.rows(OPS)[0][-1] == page.cards()["Energy"].split(" | ")[0]


def test_a_machine_without_energy_figures_shows_none(show):
    tilesim.run(WORKED_SUM, "gc2", out="out")
    page = show(PAGE)
    assert "Energy and area" not in page.titles() and "Energy" not in page.cards()


def test_a_plan_shows_what_it_knows(show):
    tilesim.plan(PRODUCT, out="out")
    page = show(PAGE)
    assert "only a run tells" in page.cards()["Fullest tile"] and page.audit() == []
    tilesim.plan(OVERFLOWING, out="out")
    page = show(PAGE)
    assert "a tile of chip 1 needs at least" in page.section("It does not fit").text


def test_a_cut_timeline_says_so(show):
    run(REPLICAS, run__replicas=64, run__steps=500, run__io_tiles=32, tensors__x__location="remote")
    page = show(PAGE)
    assert "first 4 of 64 chips" in page.section("Timeline").text
    assert "steps like those before" in page.section("Timeline").text
    assert page.audit() == []


@pytest.mark.parametrize("looks", [{}, {"width": 360, "scheme": "dark"}])
@pytest.mark.parametrize("workload", [REPLICAS, OVERFLOWING])
def test_names_stay_text_at_any_width(show, workload, looks):
    run(workload)
    page = show(PAGE, **looks)
    assert MARKUP in page.section(OPS).text and page.audit() == []


@pytest.mark.parametrize("example", ["exchanges", "mobile_block", "reductions", "sparse_mlp"])
def test_every_phase_and_figure_of_the_examples_is_defined(show, example):
    tilesim.plan(EXAMPLES / f"{example}.yaml", out="out")
    assert show(PAGE).audit() == []
