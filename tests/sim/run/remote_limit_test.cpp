#include "sim/run/remote_limit.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

const char* const remote_load = R"(
machine: {tiles: 64}
tensors: {x: {shape: [1024, 1024], location: remote}}
ops: [{name: y, op: relu, inputs: [x]}])";

}  // namespace

TEST_CASE("A report names what holds remote memory back", "[run]") {
  const auto [overrides, key] = GENERATE(table<Strings, std::string>({
      {Strings{}, "remote.bandwidth"},
      {{"run.replicas=2"}, "remote.bandwidth"},
      {{"run.replicas=4"}, "remote.gateway_bandwidth"},
      {{"machine.remote.bandwidth=3000 GB/s"}, "gateway.packet_cycles"},
      {{"machine.remote.latency=10 ms"}, "remote.latency"},
      {{"machine.remote={attached: true, bandwidth: 200 GB/s}"}, "remote.bandwidth"},
      {{"machine.remote={attached: true, bandwidth: 3000 GB/s}"}, "exchange.bytes_per_cycle"},
  }));
  CAPTURE(overrides);
  const Result result = run_job(job_of(remote_load, overrides));
  CHECK(result.simulation->remote_limit.value().key == key);
  REQUIRE(result.notes.size() == (key == "remote.bandwidth" ? 0 : 1));
  for (const std::string& note : result.notes) {
    CHECK_THAT(note, Contains(key));
  }
}

TEST_CASE("A plan warns of a bandwidth that packets cannot reach", "[run]") {
  CHECK(plan_job(job_of(remote_load)).notes.empty());
  CHECK_THAT(plan_job(job_of(remote_load, {"machine.remote.bandwidth=1 TB/s"})).notes.at(0),
             Contains("at most 75.66 GB/s"));
}

TEST_CASE("A run without remote memory has no such limit", "[run]") {
  CHECK_FALSE(timed_run(remote_load, {"tensors.x.location=host"}).remote_limit);
}

}  // namespace tilesim
