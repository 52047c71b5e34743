#include "models/hardware/attached_memory.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// It loads 4 MiB, at 128 bytes a cycle. The 64 ports could take 256.
const char* const attached_load = R"(
machine:
  tiles: 64
  clock: 1 GHz
  remote: {attached: true, bandwidth: 128 GB/s, latency: 200 ns}
tensors: {x: {shape: [1024, 1024], location: remote}}
ops: [{name: y, op: relu, inputs: [x]}])";

/// The simulated cycles of the load, which its estimate must equal.
Count attached_load_cycles(const Strings& overrides) {
  const Result result = run_job(job_of(attached_load, overrides));
  const Cycles cycles = result.simulation->transfers.at(0).cycles.of("transfer");
  CHECK(result.transfers.at(0).estimate.cycles.of("transfer") == cycles);
  return cycles.count();
}

}  // namespace

TEST_CASE("Attached memory takes a sync, its latency, and its bytes at its rate", "[hardware]") {
  CHECK(attached_load_cycles({}) == 78 + 200 + (4 << 20) / 128);
  CHECK(attached_load_cycles({"machine.remote.bandwidth=64 GB/s"}) == 78 + 200 + (4 << 20) / 64);
}

TEST_CASE("Attached memory is no quicker than the tiles' ports", "[hardware]") {
  CHECK(attached_load_cycles({"machine.remote.bandwidth=3 TB/s"}) == 78 + 200 + (4 << 20) / 256);
}

TEST_CASE("Chips share nothing of their attached memory", "[hardware]") {
  CHECK(attached_load_cycles({"run.replicas=8", "machine.remote.gateway_bandwidth=1 GB/s"}) ==
        attached_load_cycles({}));
}

TEST_CASE("Values pass through attached memory beside the host's streams", "[hardware]") {
  const std::string workload = R"(
machine: {extends: hbm, tiles: 8}
tensors:
  x: {shape: [16, 32], location: host}
  total: {shape: [16, 32], location: remote}
ops: [{name: y, op: add, inputs: [x, total]}]
updates: {total: y}
outputs: {y: host}
run: {steps: 5, replicas: 2})";
  const Profile profile = checked_run(workload).simulation->profile;
  CHECK(profile.counters.traffic.remote_out == Bytes(16) * 32 * 4 * 5 * 2);
  CHECK(profile.cycles == timed_run(workload).profile.cycles);
}

}  // namespace tilesim
