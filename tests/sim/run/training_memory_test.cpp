#include "sim/run/training_memory.hpp"

#include "tests/support/dense_stack.hpp"

namespace tilesim {

TEST_CASE_METHOD(DenseStack, "The parts of a training run's memory add up to its need", "[run]") {
  for (const Strings& overrides : divisions()) {
    CAPTURE(overrides);
    const MemoryResult memory = stack_run(overrides).simulation->memory;
    CHECK(memory.training->fullest_tile.total() == memory.fullest.total());
    Bytes on_chips;
    for (const MemoryParts& chip : memory.training->chips) {
      CHECK(std::ranges::min(chip.amounts) >= Bytes(0));
      on_chips += chip.total();
    }
    CHECK(on_chips == std::accumulate(memory.per_tile.begin(), memory.per_tile.end(), Bytes(0)));
  }
}

TEST_CASE_METHOD(DenseStack, "Memory divides as the tensors' sizes say", "[run]") {
  constexpr Count bias_corrections = 8;
  const auto first_chip = [&](const Strings& overrides) {
    return stack_run(overrides).simulation->memory.training->chips.front();
  };
  const MemoryParts whole = first_chip({});
  CHECK(whole[MemoryPart::Weights].count() == layers * weight_bytes);
  CHECK(whole[MemoryPart::Gradients].count() == layers * weight_bytes);
  CHECK(whole[MemoryPart::OptimiserState].count() == 2 * layers * weight_bytes + bias_corrections);
  CHECK(whole[MemoryPart::Stashes] == Bytes(0));

  const MemoryParts sharded = first_chip({"run.replicas=2", "train.state.sharded=true"});
  CHECK(sharded[MemoryPart::OptimiserState].count() == layers * weight_bytes + bias_corrections);

  // The first of two stages has three slots for the input of each of its two layers.
  const MemoryParts staged = first_chip({"ops.b.stage=1", "train.recompute=stages"});
  CHECK(staged[MemoryPart::Stashes].count() == activation_bytes * 3 * 2);
}

TEST_CASE_METHOD(DenseStack, "Gradients count as such without accumulators too", "[run]") {
  // With one sample the activations are tiny, so a tile is fullest when most gradients are made.
  const Result result = stack_run({"train.accumulation=1", "train.optimizer=sgd",
                                   "tensors.x.shape.0=1", "tensors.labels.shape.0=1"});
  const Count gradients =
      result.simulation->memory.training->chips.front()[MemoryPart::Gradients].count();
  CHECK(gradients >= (layers - 1) * weight_bytes);
  CHECK(gradients <= layers * weight_bytes);
}

TEST_CASE_METHOD(DenseStack, "The memory bound counts state once, and stashes by slots", "[run]") {
  const MemoryParts parts = stack_plan({"ops.b.stage=1", "train.recompute=stages",
                                        "train.optimizer=momentum", "train.state.v=float"})
                                .memory_bound->parts;
  CHECK(parts[MemoryPart::Weights].count() == 2 * weight_bytes);
  CHECK(parts[MemoryPart::Gradients].count() == 2 * weight_bytes);
  CHECK(parts[MemoryPart::OptimiserState].count() == 2 * weight_bytes);
  CHECK(parts[MemoryPart::Stashes].count() == activation_bytes * 3 * 2);
}

TEST_CASE_METHOD(DenseStack, "The memory bound of a training run is a lower bound", "[run]") {
  // A small batch and no overheads leave little but what the bound counts.
  const Strings tight{"tensors.x.shape.0=2", "tensors.labels.shape.0=2",
                      "machine.overhead.vertex_code=0", "machine.overhead.control_code=0",
                      "machine.overhead.exchange_code=0"};
  for (Strings overrides : divisions()) {
    overrides.insert(overrides.end(), tight.begin(), tight.end());
    CAPTURE(overrides);
    CHECK(stack_plan(overrides).memory_bound->tile_bytes <=
          stack_run(overrides).simulation->memory.fullest.total());
  }
}

}  // namespace tilesim
