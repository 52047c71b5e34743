#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {

TEST_CASE("Ops run after what they read, however they are listed", "[compiler]") {
  const Result result = checked_run(R"(
tensors: {x: {shape: [6, 50], data: 1}}
ops:
  - {name: total, op: reduce, inputs: [columns], dims: [0]}
  - {name: columns, op: reduce, inputs: [x], dims: [0]})");
  CHECK(result.schedule.front().name == "columns");
  REQUIRE(result.outputs.size() == 1);
  CHECK(result.outputs[0].values.get(0) == 300);
}

TEST_CASE("An update leaves the old value to those that still need it", "[compiler]") {
  const Result result = checked_run(R"(
tensors: {x: {shape: [3, 2], data: 1}, old: {shape: [2], data: 10}}
ops: [{name: y, op: reduce, inputs: [x, old], dims: [0]}]
outputs: [y, old])");
  CHECK(numbers_of(result.outputs[0].values) == Numbers{13, 13});
  CHECK(numbers_of(result.outputs[1].values) == Numbers{10, 10});
}

TEST_CASE("A group shares its steps, and its ops' cycles add up to the run's", "[compiler]") {
  const std::string workload = R"(
tensors: {x: {shape: [64, 96]}, y: {shape: [64, 40]}}
ops:
  - {name: a, op: reduce, inputs: [x], dims: [0], group: g}
  - {name: b, op: reduce, inputs: [y], dims: [0], group: g})";
  const Simulation merged = *checked_run(workload).simulation;
  CHECK(merged.ops[0].cycles.total() + merged.ops[1].cycles.total() == merged.profile.cycles);
  CHECK(merged.profile.cycles < timed_run(workload, {"ops.b.group=null"}).profile.cycles);
}

TEST_CASE("Views move nothing, and keep their input from being overwritten", "[compiler]") {
  const Result result = checked_run(R"(
tensors: {x: {shape: [2, 2], data: -1}}
ops:
  - {name: view, op: transpose, inputs: [x]}
  - {name: y, op: relu, inputs: [x]})");
  CHECK(result.simulation->ops[0].cycles.total() == Cycles(0));
  CHECK(numbers_of(result.outputs[0].values) == Numbers(4, -1));
}

TEST_CASE("A chain of pointwise ops needs the room of one tensor", "[compiler]") {
  const Simulation simulation = timed_run(R"(
machine: {tiles: 1}
tensors: {x: {shape: [1000]}}
ops: [{name: a, op: exp, inputs: [x]}, {name: b, op: softmax, inputs: [a]}, {name: c, op: relu, inputs: [b]}])");
  CHECK(simulation.memory.fullest.data < Bytes(4100));
}

TEST_CASE("Steps repeat the program after a sync, and a trillion cost no more than three",
          "[compiler]") {
  const std::string workload =
      "tensors: {x: {shape: [64]}}\nops: [{name: y, op: exp, inputs: [x]}]";
  const Count steps = 1'000'000'000'000;
  const Cycles step = timed_run(workload).profile.cycles + Cycles(78);
  const Result result = run_job(job_of(workload, {"run.steps=1e12"}));
  CHECK(result.simulation->profile.step_cycles == step);
  CHECK(result.simulation->profile.cycles == step * steps);
  CHECK(result.flops() == 64 * steps);
}

TEST_CASE("BERT-base fits a GC200, and its layers share their plans and actions", "[compiler]") {
  const auto bert = [](const char* layers) {
    const std::string file = project_file("workloads/bert.yaml");
    return job_of("ops: [{name: all, op: call, file: " + file + ", params: {layers: " + layers +
                  "}}]");
  };
  const Job three = bert("3");
  const Job twelve = bert("12");
  CHECK(compile(twelve.workload, twelve.machine).programs[0].actions.size() ==
        compile(three.workload, three.machine).programs[0].actions.size());
  CHECK(run_job(twelve).simulation->memory.fits);
}

TEST_CASE("Names that are missing or repeated are refused", "[compiler]") {
  const std::string workload =
      "tensors: {input: {shape: [4]}}\nops: [{name: y, op: reduce, inputs: [input], dims: [0]}]";
  CHECK_THROWS_WITH(job_of(workload, {"ops.y.inputs=[inptu]"}), Contains("'input'"));
  CHECK_THROWS_WITH(job_of(workload, {"ops.y.name=input"}), Contains("already used at job.yaml:1"));
  CHECK_THROWS_WITH(job_of(workload, {"ops.y.inputs=[]"}), Contains("cannot take 0 inputs"));
}

}  // namespace tilesim
