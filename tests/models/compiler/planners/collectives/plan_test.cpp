#include <fmt/core.h>

#include "sim/input/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* one_collective = R"(
machine: {tiles: 8}
tensors: {x: {shape: [4096], location: host}}
ops: [{name: y, op: all_reduce, inputs: [x]}]
outputs: {y: host}
run: {replicas: 4})";

}  // namespace

TEST_CASE("Each collective gives each replica its part", "[collectives]") {
  const auto [kind, expected] = GENERATE(table<std::string, Numbers>({
      {"all_reduce", {3, 5, 7, 3, 5, 7}},
      {"all_gather", {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5}},
      {"reduce_scatter", {3, 5, 7, 0}},
  }));
  const Scratch scratch;
  const Result result = checked_run(
      one_collective, {"ops.y.op=" + kind, "run.replicas=2", "tensors.x.shape=null",
                       "tensors.x.data=" + scratch.write("x.npy", to_npy(array_of({{1, 2, 3}})))});
  CHECK(numbers_of(result.outputs.front().values) == expected);
}

TEST_CASE("Collectives are right for any shape, type, ring and topology", "[collectives]") {
  FOR_SEEDS(dice, 100);
  checked_run(
      one_collective,
      {fmt::format("ops.y.op={}", dice.among({"all_reduce", "all_gather", "reduce_scatter"})),
       fmt::format("tensors.x.shape=[{}, {}]", dice.between(1, 30), dice.between(1, 50)),
       fmt::format("tensors.x.dtype={}", dice.among({"float", "half", "int"})),
       fmt::format("tensors.x.location={}", dice.among({"host", "host", "broadcast"})),
       fmt::format("machine.link.topology={}", dice.among({"ladder", "ring", "torus", "full"})),
       fmt::format("run.replicas={}", dice.between(1, 7)), "run.steps=2"});
}

TEST_CASE("A ring all-reduce passes each shard round twice", "[collectives]") {
  const Result result = run_job(job_of(one_collective, {"machine.link.bandwidth=1.33 MB/s"}));
  CHECK(result.simulation->profile.counters.traffic.link == Bytes(4096) * 4 * 6);
  // Six rounds of 4,096 bytes at 1,000 cycles each dwarf all else.
  CHECK(result.simulation->ops[0].cycles.total().count() == Approx(6 * 4096e3).epsilon(0.002));
  CHECK(result.estimated_cycles().count() == Approx(6 * 4096e3).epsilon(0.002));
}

TEST_CASE("What is equal on all replicas crosses no link", "[collectives]") {
  const Result result = checked_run(one_collective, {"tensors.x.location=broadcast"});
  CHECK(result.simulation->profile.counters.traffic.link == Bytes(0));
  CHECK(result.transfers.front().is_replica_equal);
}

TEST_CASE("Ten weights go to four replicas in shards of three", "[collectives]") {
  const Result result = checked_run(R"(
machine: {tiles: 4}
tensors: {w: {shape: [2, 5], weight: true, location: remote, sharded: true}}
ops: [{name: y, op: tanh, inputs: [w]}]
run: {replicas: 4})");
  CHECK(result.simulation->profile.counters.traffic.remote_in == Bytes(4) * 3 * 4);
  CHECK(result.outputs.front().values.size() == 10);
  CHECK(result.ops.front().is_replica_equal);
  CHECK(result.transfers.back().bytes == Bytes(40));
}

TEST_CASE("A collective's estimate follows slow tiles and slow ports", "[collectives]") {
  const std::string change =
      GENERATE("tile.workers=6", "tile.workers=1", "exchange.bytes_per_cycle=1");
  const Result result = run_job(job_of(R"(
machine: {tiles: 4}
tensors: {x: {shape: [128, 128]}}
ops: [{name: y, op: all_reduce, inputs: [x]}]
run: {replicas: 2})",
                                       {"machine." + change}));
  CHECK(result.estimated_cycles().count() ==
        Approx(result.simulation->profile.cycles.count()).epsilon(0.2));
}

}  // namespace tilesim
