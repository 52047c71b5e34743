#include "models/compiler/passes/outline.hpp"

#include <fmt/core.h>

#include "sim/run/fitting_settings.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Layers of a product, a norm and a residual sum, each written out.
std::string spelt_out(Count layers) {
  std::string tensors =
      "machine: {tiles: 40}\nparams: {n: 32}\ntensors:\n  y0: {shape: [12, $n]}\n";
  std::string ops = "ops:\n";
  for (Count i = 0; i < layers; ++i) {
    tensors += fmt::format("  w{}: {{shape: [$n, $n], weight: true}}\n", i);
    ops += fmt::format(
        "  - {{name: h{0}, op: matmul, inputs: [y{0}, w{0}]}}\n"
        "  - {{name: n{0}, op: layer_norm, inputs: [h{0}]}}\n"
        "  - {{name: y{1}, op: add, inputs: [n{0}, y{0}]}}\n",
        i, i + 1);
  }
  return tensors + ops;
}

Module module_of(const std::string& yaml, const Strings& overrides = {}) {
  const Job job = job_of(yaml, overrides);
  return outline(job.workload.schedule, job.workload.run, job.machine);
}

}  // namespace

TEST_CASE("No function spans two chips", "[passes]") {
  const Module module = module_of(R"(
machine: {tiles: 40}
tensors: {x: {shape: [12, 32]}}
ops:
  - {name: a0, op: softmax, inputs: [x], chip: 0}
  - {name: b0, op: softmax, inputs: [x], chip: 1, after: [a0]}
  - {name: a1, op: softmax, inputs: [a0], chip: 0, after: [b0]}
  - {name: b1, op: softmax, inputs: [b0], chip: 1, after: [a1]}
  - {name: a2, op: softmax, inputs: [a1], chip: 0, after: [b1]}
  - {name: b2, op: softmax, inputs: [b1], chip: 1, after: [a2]}
  - {name: a3, op: softmax, inputs: [a2], chip: 0, after: [b2]}
  - {name: b3, op: softmax, inputs: [b2], chip: 1, after: [a3]})");
  CHECK(module.functions.empty());
}

TEST_CASE("Equal layers become calls of one function", "[passes]") {
  const Module module = module_of(spelt_out(6));
  REQUIRE(module.functions.size() == 1);
  CHECK(module.functions.front().graph.ops.size() == 3);
  CHECK(module.functions.front().previous_results ==
        std::vector<std::optional<Count>>{0, std::nullopt});
  CHECK(std::ranges::count(module.main.graph.ops, OpCategory::Call, &Op::category) == 6);
  CHECK(module.main.graph.ops.size() == 6);
  CHECK(module_of(spelt_out(6), {"run.outline=false"}).functions.empty());
}

TEST_CASE("A block is not shared if its own copy of the weights outweighs the code", "[passes]") {
  CHECK(module_of(spelt_out(6), {"params.n=1024"}).functions.empty());
}

TEST_CASE("Shared code is smaller, gives the same values, and pays for its copies", "[passes]") {
  const Strings setting = GENERATE(
      Strings{}, Strings{"outputs=[y8, h3]"}, Strings{"tensors.w2.mapping={tile: 3}"},
      Strings{"tensors.y0.location=host", "run.steps=3", "run.replicas=2"},
      Strings{"run.batch_serialization.factor=2"}, Strings{"ops.h4.stage=1", "run.steps=4"},
      Strings{"tensors.w1.location=remote", "tensors.w5.location=remote"});
  CAPTURE(setting);
  Strings inlined = setting;
  inlined.emplace_back("run.outline=false");
  const Result shared = checked_run(spelt_out(8), setting);
  const Result apart = checked_run(spelt_out(8), inlined);
  CHECK(program_bytes(shared.simulation->memory.fullest) <
        program_bytes(apart.simulation->memory.fullest));
  CHECK(shared.flops() == apart.flops());
  Cycles copying;
  for (const SimulatedOp& op : shared.simulation->ops) {
    copying += op.cycles.of("call");
    CHECK(op.cycles.total() > Cycles(0));
  }
  CHECK(copying > Cycles(0));
  // Without values most of the calls are counted, and with them each is simulated.
  CHECK(timed_run(spelt_out(8), setting).profile == shared.simulation->profile);
}

TEST_CASE("Serial rounds share their code", "[passes]") {
  const std::string product = R"(
machine: {tiles: 8}
tensors: {x: {shape: [64, 256]}, w: {shape: [256, 512]}}
ops: [{name: y, op: matmul, inputs: [x, w], memory_proportion: 0.02}])";
  const Simulation shared = *checked_run(product).simulation;
  const Simulation apart = *checked_run(product, {"run.outline=false"}).simulation;
  CHECK(program_bytes(shared.memory.fullest) < program_bytes(apart.memory.fullest));
  CHECK(shared.ops.front().cycles.of("serial") > Cycles(0));
  CHECK(apart.ops.front().cycles.of("serial") == Cycles(0));
}

}  // namespace tilesim
