#include "sim/report/report.hpp"

#include <nlohmann/json.hpp>

#include "sim/report/figures.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;

constexpr const char* awkward_name = R"(
tensors: {x: {shape: [64, 200]}}
ops: [{name: "=a,\"b\"\e", op: reduce, inputs: [x], dims: [0]}])";

Count sum_of_values(const Json& object) {
  Count sum = 0;
  for (const Json& value : object) {
    sum += value.get<Count>();
  }
  return sum;
}

}  // namespace

TEST_CASE("The text has no row for transfers that move nothing and take no time", "[report]") {
  const std::string running_total = R"(
machine: {tiles: 4}
tensors: {total: {shape: [4], data: 0}, x: {shape: [4]}}
ops: [{name: next, op: add, inputs: [total, x]}]
updates: {total: next})";
  const Result in_place = run_job(job_of(running_total));
  REQUIRE(in_place.transfers.size() == 1);
  CHECK_THAT(text_report(in_place, "w"), !Contains("transfer"));
  CHECK_THAT(text_report(run_job(job_of(running_total, {"tensors.x.location=host"})), "w"),
             Contains("host_load") && !Contains("update"));
}

TEST_CASE("A slowdown is a percentage if it is small, and a factor if it is large", "[report]") {
  CHECK_THAT(report::slowdown_message(49.94), Contains("take 49.9 times as long"));
  CHECK_THAT(report::slowdown_message(1.12), Contains("take 12% longer"));
  CHECK_THAT(report::slowdown_message(1.001), Contains("take about as long"));
  CHECK_THAT(report::slowdown_message(0.9), Contains("take 10% less time"));
}

TEST_CASE("A check that proves little names its outputs, and says why", "[report]") {
  Result result = checked_run(R"(
tensors: {x: {shape: [8]}, zeros: {shape: [8], data: 0}}
ops: [{name: blank, op: relu, inputs: [zeros]}, {name: y, op: exp, inputs: [x]}])");
  CHECK_THAT(text_report(result, ""),
             Contains("proves little for 'blank': the reference is all zero") && !Contains("'y'"));
  result.checks->back().tolerance = 0.6;
  CHECK_THAT(text_report(result, ""), Contains("proves little for 'y': rounding alone"));
}

TEST_CASE("The parts of a report add up", "[report]") {
  const Json report = Json::parse(json_report(checked_run(awkward_name, {"machine.chips=2"})));
  const Json& op = report["ops"][0];
  const Json& memory = report["memory"];
  CHECK(sum_of_values(report["tile_cycles"]) == report["cycles"].get<Count>() * 1472 * 2);
  CHECK(sum_of_values(op["phases"]) == op["cycles"]);
  CHECK(sum_of_values(op["estimate"]["phases"]) == op["estimate"]["cycles"]);
  CHECK(sum_of_values(op["gap"]) + op["estimate"]["cycles"].get<Count>() == op["cycles"]);
  CHECK(sum_of_values(memory["categories"]) == memory["peak_tile_bytes"]);
  CHECK(memory["per_tile"][memory["peak_tile"].get<int>()] == memory["peak_tile_bytes"]);
}

TEST_CASE("The manual defines every key of a report", "[report]") {
  const std::string manual = read_file(project_file("docs/reports.md"));
  const Json report = Json::parse(json_report(checked_run(awkward_name)));
  for (const Json& object : {report, report["ops"][0], report["memory"], report["traffic"],
                             report["memory"]["categories"], report["ops"][0]["gap"]}) {
    for (const auto& [key, value] : object.items()) {
      CAPTURE(key);
      CHECK(manual.find("`" + key) != std::string::npos);
    }
  }
}

TEST_CASE("A user's text stays text", "[report]") {
  const Result result = checked_run(awkward_name);
  CHECK(Json::parse(json_report(result))["ops"][0]["name"] == "=a,\"b\"\x1b");
  CHECK_THAT(ops_csv(result), Contains("\n\"'=a,\"\"b\"\"\x1b\",reduce,"));
  CHECK_THAT(text_report(result, "job"), !Contains("\x1b"));
}

TEST_CASE("The text report fits one screen, however many ops there are", "[report]") {
  std::string workload = "ops:\n";
  for (int i = 0; i < 50; ++i) {
    workload += "- {name: e" + std::to_string(i) + ", op: exchange, pattern: gather, bytes: 4}\n";
  }
  const std::string text = text_report(checked_run(workload, {"machine.tiles=8"}), "job");
  CHECK(std::ranges::count(text, '\n') <= 27);
  CHECK_THAT(text, Contains("41 other ops") && Contains("Fullest tile"));
}

TEST_CASE("Figures are rounded for people", "[report]") {
  CHECK(size_text(Bytes(864)) == "864 B");
  CHECK(size_text(Bytes(12'595)) == "12.3 KiB");
  CHECK(si_text(9.281e-6, "s") == "9.28 µs");
  CHECK(signed_text(1412) == "+1,412");
}

TEST_CASE("The text report counts the ops' notes that it leaves out", "[report]") {
  const Result result = plan_job(job_of(R"(
machine: {tiles: 2}
tensors: {x: {shape: [8], dtype: bf16}}
ops: [{name: a, op: exp, inputs: [x]}, {name: b, op: exp, inputs: [a]}, {name: c, op: exp, inputs: [b]}])"));
  CHECK_THAT(text_report(result, "w"), Contains("--json has 1 more note on ops"));
}

}  // namespace tilesim
