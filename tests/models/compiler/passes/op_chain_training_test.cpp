#include "models/compiler/passes/op_chain_training.hpp"

#include "tests/support/dense_stack.hpp"

namespace tilesim {
namespace {

/// What one chip would hold of a whole chain: once, and for each micro-batch in flight.
std::pair<Count, Count> held_by_chain(const Job& job) {
  std::pair<Count, Count> held;
  for (const ChainItem& item : chain_of(job.workload.graph, job.workload.run)) {
    for (const ResidentUse& use : item.residents) {
      (use.is_per_request ? held.second : held.first) +=
          use.previous_reader ? 0 : use.bytes.count();
    }
  }
  return held;
}

}  // namespace

TEST_CASE_METHOD(DenseStack, "Placement counts gradients and optimiser state", "[passes]") {
  const auto weights_held = [&](const Strings& overrides) {
    return held_by_chain(job_of(stack, overrides)).first / (layers * weight_bytes);
  };
  CHECK(weights_held({}) == 4);
  CHECK(weights_held({"train.optimizer=momentum"}) == 2);
  CHECK(weights_held({"train.optimizer=momentum", "train.state.v=float"}) == 3);
  CHECK(weights_held({"run.replicas=2", "train.state.sharded=true"}) == 3);
  CHECK(weights_held({"train.state.location=remote"}) == 2);
}

TEST_CASE_METHOD(DenseStack, "Placement counts the values that the backward pass keeps",
                 "[passes]") {
  const Count kept = held_by_chain(job_of(stack)).second;
  const Count recomputing = held_by_chain(job_of(stack, {"train.recompute=calls"})).second;
  // A layer keeps the inputs of its product and of its gelu, or else only its own input.
  CHECK(kept >= 2 * layers * activation_bytes);
  CHECK(kept - recomputing == layers * activation_bytes);
}

TEST_CASE_METHOD(DenseStack, "Placement counts the time of the backward pass", "[passes]") {
  const Job job = job_of(stack);
  OpChain chain = chain_of(job.workload.graph, job.workload.run);
  OpChain inferring = chain;
  estimate_times(chain, job.workload.graph, job.workload.run, job.machine);
  estimate_times(inferring, job.workload.graph, RunSettings{}, job.machine);
  // The second layer's product has two gradients, each as large as itself.
  const Count product = items_by_name(chain, job.workload.graph).at("a/1/h");
  CHECK(chain[product].time > inferring[product].time * 2);
  CHECK(chain[product].time < inferring[product].time * 4);
}

TEST_CASE("A stage holds its stash's slots and one more micro-batch", "[passes]") {
  CHECK(micro_batches_held(PipelineSchedule::Fused, 4) == std::vector<Count>{8, 6, 4, 1});
  CHECK(micro_batches_held(PipelineSchedule::Grouped, 4) == std::vector<Count>{7, 5, 3, 1});
  CHECK(micro_batches_held(PipelineSchedule::Interleaved, 4) == std::vector<Count>{4, 3, 2, 1});
  CHECK(micro_batches_held(PipelineSchedule::Sequential, 2) == std::vector<Count>{1, 1});
}

TEST_CASE_METHOD(DenseStack, "Earlier stages take fewer layers, for their stashes", "[passes]") {
  const Result result =
      stack_run({"run.place=stages", "ops.a.repeat=6", "machine.tile.memory=250KiB"});
  REQUIRE(result.simulation->memory.fits);
  const std::vector<MemoryParts>& chips = result.simulation->memory.training->chips;
  CHECK(chips.front()[MemoryPart::Weights] < chips.back()[MemoryPart::Weights]);
}

TEST_CASE("Placement may cut between the readers of a trained weight", "[passes]") {
  const Result result = checked_run(R"(
machine: {tiles: 4}
tensors: {x: {shape: [8, 16], location: host}, w: {shape: [16, 16], weight: true}}
ops:
  - {name: h, op: matmul, inputs: [x, w]}
  - {name: y, op: matmul, inputs: [h, w], transpose_b: true}
train: {loss: y, optimizer: momentum, accumulation: 3}
run: {place: stages, chips_per_replica: 2, steps: 2})");
  CHECK(result.ops[0].chip == 0);
  CHECK(result.ops[1].chip == 1);
}

}  // namespace tilesim
