#include "sim/run/training_step.hpp"

#include "tests/support/dense_stack.hpp"

namespace tilesim {

TEST_CASE_METHOD(DenseStack, "A step has the turns and slots of its schedule", "[run]") {
  const auto step_of = [&](const std::string& schedule) {
    const TrainingStep step = *stack_plan({"run.place=stages", "run.chips_per_replica=4",
                                           "train.accumulation=16", "train.pipeline=" + schedule})
                                   .training;
    return std::pair(step.turns, step.stash_slots);
  };
  using Expected = std::pair<Count, std::vector<Count>>;
  CHECK(step_of("fused") == Expected{22, {7, 5, 3, 0}});
  CHECK(step_of("grouped") == Expected{23, {6, 4, 2, 0}});
  CHECK(step_of("interleaved") == Expected{38, {3, 2, 1, 0}});
}

TEST_CASE_METHOD(DenseStack, "Samples are counted where the inputs agree on a batch", "[run]") {
  CHECK(stack_plan({"run.replicas=2"}).training->samples == 64 * accumulation * 2);
  CHECK_FALSE(stack_plan({"tensors.x.batch_axis=1"}).training->samples);
}

TEST_CASE_METHOD(DenseStack, "Remote state is counted for one replica", "[run]") {
  const TrainingStep step =
      *stack_plan({"run.replicas=4", "train.state={location: remote, sharded: true}"}).training;
  CHECK(step.remote_state.count() == 2 * layers * weight_bytes / 4);
  CHECK(step.remote_weights == Bytes(0));
}

TEST_CASE_METHOD(DenseStack, "Backward flops are useful, and recomputed ones are not", "[run]") {
  const Result plain = stack_plan({"run.steps=3"});
  Count in_products = 0;
  for (const PlannedOp& op : plain.ops) {
    in_products += op.kind == "matmul" ? op.flops : 0;
  }
  // The first layer needs no gradient of its input.
  CHECK(in_products == (3 * layers - 1) * product_flops * accumulation * 3);
  CHECK(stack_plan({"run.steps=3", "train.recompute=calls"}).flops() == plain.flops());
}

TEST_CASE("A dropout has a flop for each element once it is trained", "[run]") {
  const std::string workload = R"(
machine: {tiles: 4}
tensors: {x: {shape: [8, 16]}, w: {shape: [16], weight: true}}
ops:
  - {name: h, op: mul, inputs: [x, w]}
  - {name: y, op: dropout, inputs: [h], rate: 0.5})";
  CHECK(plan_job(job_of(workload)).ops[1].flops == 0);
  CHECK(plan_job(job_of(workload, {"train={loss: y, accumulation: 3}"})).ops[1].flops ==
        Count{8} * 16 * 3);
}

}  // namespace tilesim
