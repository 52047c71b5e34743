#include <nlohmann/json.hpp>

#include "sim/report/progress.hpp"
#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// At 1 GHz it takes 295, 134, 300 and 199 ns, as docs/timing.md works out.
constexpr const char* worked_sum = R"(
machine: {clock: 1 GHz}
tensors: {x: {shape: [20, 4], mapping: {tiles: 2}}}
ops: [{name: "</script>", op: reduce, inputs: [x], dims: [0]}])";

Result recorded(const std::string& workload, const Strings& overrides = {}) {
  return run_job(job_of(workload, overrides), {.details = true, .chosen_tiles = {1}});
}

using Span = std::tuple<std::string, long, long>;  // In nanoseconds.

std::map<std::string, std::vector<Span>> spans_by_track(const Result& result) {
  const auto trace = nlohmann::json::parse(perfetto_trace(result));
  std::map<int, std::string> names;
  std::map<std::string, std::vector<Span>> spans;
  for (const auto& event : trace["traceEvents"]) {
    if (event["name"] == "thread_name") {
      names[event["tid"]] = event["args"]["name"];
    } else if (event["ph"] == "X") {
      const double begin = event["ts"];
      const double end = begin + event["dur"].get<double>();
      spans[names.at(event["tid"])].emplace_back(event["name"], std::lround(begin * 1000),
                                                 std::lround(end * 1000));
    }
  }
  return spans;
}

}  // namespace

TEST_CASE("A trace has an op's span, and those of its phases within it", "[report]") {
  auto spans = spans_by_track(recorded(worked_sum));
  CHECK(spans["compute tiles"] == std::vector<Span>{{"</script>", 0, 928},
                                                    {"local.compute", 0, 295},
                                                    {"final.exchange", 295, 429},
                                                    {"final.copy", 429, 729},
                                                    {"final.compute", 729, 928}});
  CHECK(spans["tile 1"] ==
        std::vector<Span>{{"compute", 0, 295}, {"sync", 295, 373}, {"exchange", 373, 377}});
}

TEST_CASE("A trace of many steps ends when the run does, and names what it skips", "[report]") {
  const Result result = recorded(worked_sum, {"run.steps=1000"});
  auto spans = spans_by_track(result);
  CHECK(std::get<2>(spans["compute tiles"].back()) == 1000 * (78 + 928));
  CHECK_THAT(std::get<0>(spans["fast-forward"].at(0)), Contains("steps like those before"));
  CHECK_THAT(vcd_dump(result), Contains("#1006000000\n") && Contains("the wires are x for"));
}

TEST_CASE("IO tiles and links have tracks, and chips that are left out are told of", "[report]") {
  auto spans = spans_by_track(recorded(R"(
machine: {tiles: 40}
tensors: {x: {shape: [64], location: remote}}
ops: [{name: s, op: relu, inputs: [x]}, {name: y, op: all_reduce, inputs: [s]}]
outputs: {y: host}
run: {io_tiles: 32, replicas: 6})"));
  for (const char* track :
       {"compute tiles", "IO tiles", "remote memory in", "host link out", "chip links out"}) {
    CAPTURE(track);
    CHECK(spans.contains(track));
  }
  CHECK(std::get<0>(spans["notes"].at(0)) == "cut to the first 4 of 6 chips");
}

TEST_CASE("Movements that share a link have a track each", "[report]") {
  auto spans = spans_by_track(recorded(R"(
tensors: {x: {shape: [64], location: remote}, z: {shape: [64], location: remote}}
ops: [{name: s, op: add, inputs: [x, z]}])"));
  CHECK(std::get<1>(spans["remote memory in"].at(0)) ==
        std::get<1>(spans["remote memory in (2)"].at(0)));
}

TEST_CASE("A waveform has a wire for each state of a chosen tile", "[report]") {
  CHECK_THAT(vcd_dump(recorded(worked_sum)),
             Contains("$scope module chip0_tile1 $end\n$var wire 1 c0 compute $end") &&
                 Contains("#295000\n0c0\n1s0\n#373000\n1e0\n0s0\n#377000\n0e0\n1i0\n#928000\n"));
}

TEST_CASE("A name cannot end the page's data", "[report]") {
  const std::string page = html_report(recorded(worked_sum), "<b>");
  const std::size_t begin = page.find("id=\"data\">") + 10;
  const auto data = nlohmann::json::parse(page.substr(begin, page.find('<', begin) - begin));
  CHECK(data["title"] == "<b>");
  CHECK(data["report"]["ops"][0]["name"] == "</script>");
}

TEST_CASE("The time left follows the pace so far", "[report]") {
  CHECK_THAT(progress_text(0, 8, std::chrono::seconds(3)), Catch::EndsWith("░  0 of 8 points"));
  CHECK_THAT(progress_text(2, 8, std::chrono::seconds(30)), Catch::EndsWith("points, 01:30 left"));
  CHECK_THAT(progress_text(1, 2, std::chrono::minutes(61)), Catch::EndsWith(" 1:01:00 left"));
}

}  // namespace tilesim
