#include "tests/models/compiler/passes/training/networks.hpp"

namespace tilesim {
namespace {

constexpr const char* one_wide_layer = R"(
machine: {tiles: 128}
tensors:
  x: {shape: [1, 1024], dtype: half}
  w: {shape: [1024, 4096], dtype: half, weight: true}
ops: [{name: y, op: matmul, inputs: [x, w]}]
train: {loss: y, optimizer: adamw, accumulation: 2}
run: {replicas: 4})";

constexpr Bytes mebibytes(Count count) {
  return Bytes(count << 20);
}

/// What one replica keeps on its chip between steps, but for scalars.
Bytes bytes_at_rest(const Strings& overrides) {
  Bytes bytes;
  for (const Source& source : job_of(one_wide_layer, overrides).workload.sources) {
    if (source.traits.is_state && source.traits.location == Location::Chip &&
        source.type.elements() > 1) {
      bytes += source.type.bytes();
    }
  }
  return bytes;
}

}  // namespace

TEST_CASE("Sharding and remote memory each shrink what a replica keeps", "[training]") {
  CHECK(bytes_at_rest({}) == mebibytes(48));
  CHECK(bytes_at_rest({"train.state.sharded=true"}) == mebibytes(24));
  CHECK(bytes_at_rest({"train.state={sharded: true, location: remote}"}) == mebibytes(16));
  CHECK(bytes_at_rest({"train.state={m: half, v: half}"}) == mebibytes(32));
}

TEST_CASE("State and gradients move once a step, however many micro-batches it has", "[training]") {
  const Traffic traffic =
      timed_run(one_wide_layer, {"train.state={sharded: true, location: remote}",
                                 fmt::format("train.accumulation={}", GENERATE(2, 100))})
          .profile.counters.traffic;
  CHECK(traffic.remote_in == mebibytes(8) * 4);
  CHECK(traffic.remote_out == mebibytes(8) * 4);
  CHECK(traffic.link == mebibytes(12) * 4);
}

TEST_CASE("The loads of the optimiser's state merge, and so do its stores", "[training]") {
  const auto count_with = [](const std::string& merges, TaskKind kind) {
    const Job job = job_of(
        staged_network(1),
        {"train.optimizer=adamw", "train.state.location=remote", "run.merge_exchanges=" + merges});
    return std::ranges::count(plan_job(job).schedule, kind, &ScheduledOp::kind);
  };
  // There are two weights, each with an m and a v.
  CHECK(count_with("false", TaskKind::RemoteLoad) == 4);
  CHECK(count_with("false", TaskKind::RemoteStore) == 4);
  CHECK(count_with("true", TaskKind::MultiTransfer) == 2);
  CHECK(count_with("true", TaskKind::RemoteLoad) == 0);
  CHECK(count_with("true", TaskKind::RemoteStore) == 0);
}

TEST_CASE("A weight of a replica group learns from the mean loss of all the replicas",
          "[training]") {
  // Each replica's loss is (w0 + w1)², with w0 = 0 and w1 = 1. Both gradients are then 2.
  const Result result = checked_run(R"(
machine: {tiles: 4}
tensors: {w: {shape: [1], weight: true, data: group, replica_group: {stride: 2, size: 2}}}
ops:
  - {name: sum, op: all_reduce, inputs: [w], replica_group: {size: 2}}
  - {name: loss, op: mul, inputs: [sum, sum]}
train: {loss: loss, learning_rate: 0.125}
run: {replicas: 4})");
  CHECK(output_named(result, "w") == Numbers{-0.25});
}

TEST_CASE("Momentum lives in the accumulator, unless its type is given", "[training]") {
  CHECK(bytes_at_rest({"train.optimizer=momentum"}) == mebibytes(16));
  CHECK(bytes_at_rest({"train.optimizer=momentum", "train.state.v=float"}) == mebibytes(32));
}

TEST_CASE("Large weights are reduced in blocks, whether or not the replicas divide their rows",
          "[training]") {
  const Result result =
      checked_run(R"(
machine: {tiles: 14}
tensors:
  x: {shape: [2, 200], location: host}
  even: {shape: [200, 150], weight: true}
  odd: {shape: [150, 170], weight: true}
ops: [{name: h, op: matmul, inputs: [x, even]}, {name: y, op: matmul, inputs: [h, odd]}]
train: {loss: y, optimizer: momentum, learning_rate: 10}
run: {replicas: 3, steps: 2})",
                  {GENERATE("train.state.sharded=false", "train.state.sharded=true",
                            "train.state={sharded: true, location: remote}")});
  CHECK(result.check_passed());
}

TEST_CASE("A table's gradient gets many slices in strips", "[training]") {
  const Result result = checked_run(R"(
machine: {tiles: 32}
tensors: {table: {shape: [4000, 16], weight: true}, ids: {shape: [300], dtype: int}}
ops: [{name: rows, op: gather, inputs: [table, ids]}, {name: y, op: mul, inputs: [rows, rows]}]
train: {loss: y, learning_rate: 100, accumulation: 2})");
  CHECK(result.check_passed());
}

TEST_CASE("Many micro-batches of half gradients are not rounded away", "[training]") {
  // The gradient is 1 in every micro-batch, so v is 1 and then 1.5.
  const Count micro_batches = GENERATE(4, 2048, 4096);
  const Result result = checked_run(R"(
machine: {tiles: 2}
tensors: {x: {shape: [4], dtype: half, data: 4}, w: {shape: [4], dtype: half, data: 0, weight: true}}
ops: [{name: y, op: mul, inputs: [x, w]}]
train: {loss: y, optimizer: momentum, momentum: 0.5, learning_rate: 1}
run: {steps: 2})",
                                    {fmt::format("train.accumulation={}", micro_batches)});
  CHECK(output_named(result, "w") == Numbers(4, -2.5));
}

}  // namespace tilesim
