#include <fmt/core.h>

#include "sim/study/statistics.hpp"
#include "tests/sim/study/studies.hpp"

namespace tilesim {

TEST_CASE("Errors are shares of the truth, and ties share a rank", "[study]") {
  const std::vector<Prediction> predictions{{11, 10}, {10, 20}, {39, 30}, {40, 40}, {5, 0}};
  const Errors errors = errors_of(predictions);
  CHECK(errors.cases == 4);
  CHECK(errors.mean == Approx(-0.025));
  CHECK(errors.mean_absolute == Approx(0.225));
  CHECK(errors.median_absolute == Approx(0.2));
  CHECK(errors.worst == Approx(-0.5));
  CHECK(rank_correlation(predictions).value() == Approx(0.9));
  CHECK(rank_correlation(std::vector<Prediction>{{1, 3}, {1, 2}, {2, 1}}).value() ==
        Approx(-std::sqrt(0.75)));
  CHECK_FALSE(rank_correlation(std::vector<Prediction>{{1, 3}, {1, 2}}));
}

TEST_CASE_METHOD(WithProduct, "The estimate is judged by op and by phase", "[study]") {
  // docs/timing.md works it out: 688 cycles for 928, of which 82 for an exchange of 134.
  scratch.write("w.yaml", R"(tensors: {x: {shape: [20, 4], mapping: {tiles: 2}}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0]}])");
  const std::string file = study("sweep: {measured.ops.y.cycles: 800, measured.seconds: 1 us}");
  const auto json = nlohmann::json::parse(command({"validate", file, "--json"}).out);
  const auto& reduce = json["estimate"]["kinds"][0];
  CHECK(reduce["mean_error"] == Approx(688.0 / 928 - 1));
  CHECK(reduce["phases"][2]["name"] == "final.exchange");
  CHECK(reduce["phases"][2]["worst_error"] == Approx(82.0 / 134 - 1));
  const auto& rows = json["measured"]["rows"];
  CHECK(rows[0]["simulation_error"] == Approx(0.16));
  CHECK(rows[0]["estimate_error"] == Approx(-0.14));
  CHECK(rows[1]["estimate_error"] == Approx(688.0 / 1330 - 1));
  CHECK_THAT(command({"validate", file}).out, Contains("-25.9%") && Contains("+16.0%"));
}

TEST_CASE_METHOD(WithProduct, "A validation fails past its tolerance, or without a figure",
                 "[study]") {
  const auto code_of = [&](double times, const std::string& more = "") {
    const double measured = times * static_cast<double>(cycles_of({}));
    return command(
               {"validate", study(fmt::format("tolerance: 0.1\nsweep:\n  measured.cycles: {}\n{}",
                                              measured, more))})
        .code;
  };
  CHECK(code_of(1.1) == 0);
  CHECK(code_of(0.9) == 4);
  CHECK(code_of(1, "  ops.y.plan_rank: [0, 99999]") == 4);
}

TEST_CASE_METHOD(WithProduct, "Regret is the choice against the best of the ranks", "[study]") {
  const std::string file = study(
      "sweep: {ops.y.plan_rank: [0, 1, 2, 3], params.n: [3, 5, 7, 9], run.cost_model: vendor}");
  const auto regret = nlohmann::json::parse(command({"validate", file, "--json"}).out)["regret"][0];
  REQUIRE(regret["cases"] == 4);
  CHECK(regret["worst"] > 0);
  for (const auto& row : regret["rows"]) {
    Numbers cycles;
    for (const int rank : {0, 1, 2, 3}) {
      cycles.push_back(static_cast<double>(
          cycles_of({fmt::format("params.n={}", 3 + 2 * row["point"].get<int>()),
                     fmt::format("ops.y.plan_rank={}", rank), "run.cost_model=vendor"})));
    }
    CHECK(row["regret"] == Approx(cycles[0] / std::ranges::min(cycles) - 1));
  }
}

TEST_CASE_METHOD(WithProduct, "Gain is the vendor's plan against the corrected one", "[study]") {
  const std::string layer = R"(machine: {tiles: 48}
tensors: {x: {shape: [8, 256]}}
ops: [{name: y, op: sparse_fc, inputs: [x], weights: {shape: [256, 256], density: 0.1, skew: 1}}])";
  scratch.write("w.yaml", layer);
  const std::string file = study("sweep: {ops.y.cost_model: [corrected, vendor]}");
  const auto json = nlohmann::json::parse(command({"validate", file, "--json"}).out);
  const auto cycles_under = [&](const std::string& model) {
    return static_cast<double>(
        timed_run(layer, {"ops.y.cost_model=" + model}).profile.cycles.count());
  };
  CHECK(json["gain"][0]["mean"] == Approx(cycles_under("vendor") / cycles_under("corrected")));
  CHECK(json["estimate"]["kinds"][1]["name"] == "sparse_fc, corrected");
}

TEST_CASE_METHOD(WithProduct, "The time of a point that does not fit is in no error", "[study]") {
  const std::string text = fmt::format(
      "sweep: {{machine.tile.memory: [624 KiB, 8 KiB], measured.cycles: {}}}\ntolerance: 1\n",
      cycles_of({}));
  const Reply reply = command({"validate", study(text), "--json"});
  const auto json = nlohmann::json::parse(reply.out);
  CHECK(json["estimate"]["all"]["cases"] == 1);
  CHECK(json["measured"]["simulation"]["cases"] == 1);
  CHECK(json["measured"]["simulation"]["worst_error"] == 0);
  CHECK(json["measured"]["rows"][1]["fits"] == false);
  CHECK(reply.code == 4);
  CHECK_THAT(reply.errors, Contains("point 1 does not fit"));

  const Reply modelled =
      command({"validate", study(text + "measurements: {origin: vendor_model}")});
  CHECK(modelled.code == 0);
  CHECK_THAT(modelled.out, Contains("1 point that did not fit") && Contains("1 (does not fit)"));
}

}  // namespace tilesim
