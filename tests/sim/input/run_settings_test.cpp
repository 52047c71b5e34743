#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

const std::string with_every_choice = R"(
machine: {tiles: 64}
tensors:
  x: {shape: [64, 2048], dtype: half}
  w: {shape: [2048, 32], dtype: half}
  image: {shape: [1, 256, 8, 8], dtype: half}
  filters: {shape: [32, 256, 3, 3], dtype: half}
ops:
  - {name: product, op: matmul, inputs: [x, w], partition: [1, 32, 2]}
  - {name: conv, op: conv, inputs: [image, filters]}
  - {name: shares, op: softmax, inputs: [x]}
)";

std::pair<Count, Count> figures_with(const Strings& overrides) {
  const Result result = run_job(job_of(with_every_choice, overrides));
  return {result.simulation->profile.cycles.count(), result.estimated_cycles().count()};
}

}  // namespace

TEST_CASE("A run's option is the default of each op, and an op's own key wins", "[input]") {
  const auto [key, value, usual] = GENERATE(table<std::string, std::string, std::string>({
      {"partials", "half", "float"},
      {"memory_proportion", "0.005", "0.6"},
      {"cost_model", "vendor", "corrected"},
      {"wide_weight_loads", "true", "false"},
      {"fast_reduce", "true", "false"},
      {"staged_reduce", "false", "true"},
  }));
  CAPTURE(key);
  const std::string for_run = "run." + key + "=" + value;
  CHECK(figures_with({for_run}) != figures_with({}));
  CHECK(figures_with({for_run}) ==
        figures_with({"ops.product." + key + "=" + value, "ops.conv." + key + "=" + value}));
  CHECK(figures_with({for_run, "ops.product." + key + "=" + usual,
                      "ops.conv." + key + "=" + usual}) == figures_with({}));
}

TEST_CASE("A sparse layer that runs dense takes the run's kernel options", "[input]") {
  const std::string layer = R"(
machine: {tiles: 16}
tensors: {x: {shape: [64, 256], dtype: half}}
ops: [{name: y, op: sparse_fc, inputs: [x], weights: {shape: [256, 256], density: 0.5}, use_dense: true}])";
  CHECK(timed_run(layer, {"run.wide_weight_loads=true"}).profile.cycles <
        timed_run(layer).profile.cycles);
}

TEST_CASE("A layer norm is right for a mean far from 0, unless it is told to be quick", "[input]") {
  const std::string norm = R"(
machine: {tiles: 16}
tensors: {noise: {shape: [4, 768], dtype: half}, mean: {shape: [], dtype: half, data: 500}}
ops: [{name: x, op: add, inputs: [noise, mean]}, {name: y, op: layer_norm, inputs: [x]}])";
  const Cycles stable = checked_run(norm).simulation->profile.cycles;
  const Cycles quick = timed_run(norm, {"run.stable_norm=false"}).profile.cycles;
  CHECK(quick < stable);
  CHECK(timed_run(norm, {"ops.y.stable=false"}).profile.cycles == quick);
  CHECK(timed_run(norm, {"run.stable_norm=false", "ops.y.stable=true"}).profile.cycles == stable);
}

TEST_CASE("The corrected model prices a small op better, and does not change it", "[input]") {
  const std::string op = GENERATE("softmax", "layer_norm", "gelu");
  const std::string workload = R"(
machine: {tiles: 16}
tensors: {x: {shape: [64, 2048], dtype: half}}
ops: [{name: y, inputs: [x], op: )" +
                               op + "}]";
  CAPTURE(op);
  const Cycles simulated = timed_run(workload).profile.cycles;
  const auto error_with = [&](const Strings& overrides) {
    const Result result = run_job(job_of(workload, overrides));
    CHECK(result.simulation->profile.cycles == simulated);
    return std::abs((result.estimated_cycles() - simulated).count());
  };
  CHECK(error_with({"ops.y.cost_model=corrected"}) < error_with({}));
  CHECK(error_with({"run.cost_model=corrected"}) == error_with({"ops.y.cost_model=corrected"}));
}

TEST_CASE("A gather's estimate follows the cost model", "[input]") {
  const std::string workload = R"(
tensors: {x: {shape: [64, 2048], dtype: half}}
ops: [{name: y, op: gather, inputs: [x], indices: [5, 0, 9]}])";
  // Whole rows move by exchange alone, which the vendor's model does not know.
  CHECK(plan_job(job_of(workload, {"run.cost_model=corrected"})).ops[0].estimate.cycles.total() <
        plan_job(job_of(workload)).ops[0].estimate.cycles.total());
}

TEST_CASE("A softmax may leave out its maximum", "[input]") {
  CHECK(figures_with({"run.stable_softmax=false"}) < figures_with({}));
  CHECK(figures_with({"run.stable_softmax=false"}) == figures_with({"ops.shares.stable=false"}));
  const Job job = job_of(with_every_choice, {"ops.shares.stable=false", "outputs=[shares]"});
  CHECK(run_job(job, {.check = true}).check_passed());
}

}  // namespace tilesim
