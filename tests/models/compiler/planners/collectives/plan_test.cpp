#include <fmt/core.h>

#include "sim/input/formats/npy.hpp"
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

TEST_CASE("Collectives are right for any shape, type, group, method and topology",
          "[collectives]") {
  FOR_SEEDS(dice, 200);
  const Count stride = dice.between(1, 2);
  const Count size = dice.between(1, 8);
  const Strings overrides{
      fmt::format("ops.y.op={}", dice.among({"all_reduce", "all_gather", "reduce_scatter"})),
      fmt::format("ops.y.method={}",
                  dice.among({"auto", "ring", "ring_pair", "meet_in_middle", "direct"})),
      fmt::format("ops.y.replica_group={{stride: {}, size: {}}}", stride, size),
      fmt::format("tensors.x.shape=[{}, {}]", dice.between(1, 30), dice.between(1, 50)),
      fmt::format("tensors.x.dtype={}", dice.among({"float", "half", "int"})),
      fmt::format("tensors.x.location={}", dice.among({"host", "host", "host", "broadcast"})),
      fmt::format("machine.link.topology={}", dice.among({"ladder", "ring", "torus", "full"})),
      fmt::format("machine.link.domain_chips={}", dice.among({2, 4, 64})),
      fmt::format("run.replicas={}", stride * size * dice.between(1, 2)),
      "run.steps=2"};
  // With values every replica is built. Without, one stands for all.
  CHECK(checked_run(one_collective, overrides).simulation->profile ==
        timed_run(one_collective, overrides).profile);
}

TEST_CASE("Each method sums 8 MiB over 8 replicas in its own rounds", "[collectives]") {
  // A link takes a cycle for a byte, which dwarfs all else.
  const auto [method, rounds, bytes_on_a_link] =
      GENERATE(table<std::string, Count, Count>({{"ring", 14, 1 << 20},
                                                 {"ring_pair", 14, 1 << 19},
                                                 {"meet_in_middle", 8, 1 << 20},
                                                 {"direct", 2, 1 << 20}}));
  const Result result = run_job(job_of(R"(
machine: {clock: 1 GHz, link: {bandwidth: 1 GB/s, topology: full}}
tensors: {x: {shape: [2097152]}}
ops: [{name: y, op: all_reduce, inputs: [x]}]
run: {replicas: 8})",
                                       {"ops.y.method=" + method}));
  CHECK(result.simulation->profile.counters.traffic.link == Bytes(14 << 20) * 8);
  CHECK(result.simulation->profile.cycles.count() ==
        Approx(rounds * bytes_on_a_link).epsilon(0.01));
  CHECK(result.estimated_cycles().count() == Approx(rounds * bytes_on_a_link).epsilon(0.01));
}

TEST_CASE("A collective's estimate allows for its routes, and for all the groups on them",
          "[collectives]") {
  FOR_SEEDS(dice, 30);
  const Result result = run_job(job_of(
      R"(
machine: {tiles: 64}
tensors: {x: {shape: [65536]}}
ops: [{name: y, op: all_reduce, inputs: [x]}]
run: {replicas: 16})",
      {fmt::format("ops.y.method={}",
                   dice.among({"ring", "ring_pair", "meet_in_middle", "direct"})),
       fmt::format("ops.y.replica_group={{stride: {}, size: 4}}", dice.among({1, 2, 4})),
       fmt::format("machine.link.topology={}", dice.among({"ladder", "ring", "torus", "full"})),
       fmt::format("machine.link.domain_chips={}", dice.among({8, 64}))}));
  CHECK(result.estimated_cycles().count() ==
        Approx(result.simulation->profile.cycles.count()).epsilon(0.2));
}

TEST_CASE("A group or a method that cannot be is refused by name", "[collectives]") {
  CHECK_THROWS_WITH(job_of(one_collective, {"ops.y.replica_group={size: 3}"}),
                    Contains("ops.y.replica_group") && Contains("do not divide 4 replicas"));
  CHECK_THROWS_WITH(job_of(one_collective, {"ops.y.replica_group={stride: 8}"}),
                    Contains("stride of 8"));
  CHECK_THROWS_WITH(job_of(one_collective, {"ops.y.method=rings"}),
                    Contains("'rings'") && Contains("ring"));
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
