#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

constexpr const char* counter = R"(
machine: {tiles: 40}
tensors:
  total: {shape: [16, 16], data: 1}
  x: {shape: [16, 16], data: 2}
ops: [{name: next, op: add, inputs: [total, x]}]
updates: {total: next}
run: {steps: 10})";

/// The first element of an output, after a checked run.
double first_of(const std::string& name, const std::string& yaml, const Strings& overrides = {}) {
  const Result result = run_job(job_of(yaml, overrides), {.values = true, .check = true});
  REQUIRE(result.check_passed());
  const auto output = std::ranges::find(result.outputs, name, &NamedArray::name);
  REQUIRE(output != result.outputs.end());
  return output->values.get(0);
}

}  // namespace

TEST_CASE("State outlives a step, however the run is arranged", "[passes]") {
  const Strings setting = GENERATE(
      Strings{}, Strings{"tensors.total.weight=true"}, Strings{"tensors.total.mapping={tile: 3}"},
      Strings{"tensors.x.location=host", "run.replicas=3"}, Strings{"outputs={next: host}"},
      Strings{"outputs=[total, next]"}, Strings{"run.batch_serialization.factor=4"},
      Strings{"ops.next.chip=1"},
      Strings{"tensors.x.location=host", "run.io_tiles=32", "run.host_overlap=loops"});
  CAPTURE(setting);
  CHECK(first_of("total", counter, setting) == 1 + 10 * 2);
}

TEST_CASE("An update is made in place", "[passes]") {
  const Result result = checked_run(counter);
  REQUIRE(result.transfers.size() == 1);
  CHECK(result.transfers.front().kind == "update");
  CHECK(result.simulation->transfers.front().cycles.total() == Cycles(0));
  // On its one tile lie the state and x, and no third tensor.
  CHECK(timed_run(counter, {"machine.tiles=1"}).memory.fullest.data == Bytes(2 * 1024));
}

TEST_CASE("Every reader sees the old state", "[passes]") {
  const std::string workload = R"(
machine: {tiles: 8}
tensors: {total: {shape: [64], data: 1}, x: {shape: [64], data: 2}}
ops:
  - {name: next, op: add, inputs: [total, x], priority: 9}
  - {name: seen, op: relu, inputs: [total], priority: -9}
  - {name: view, op: reshape, inputs: [total], shape: [8, 8]}
  - {name: later, op: mul, inputs: [next, x], priority: -99}
updates: {total: next}
run: {steps: 3})";
  const Strings setting = GENERATE(Strings{}, Strings{"ops.seen.chip=1"});
  CHECK(first_of("total", workload, setting) == 7);
  CHECK(first_of("seen", workload, setting) == 5);
  CHECK(first_of("view", workload, setting) == 5);
  CHECK(first_of("later", workload, setting) == 14);
}

TEST_CASE("The updates of a step act at once", "[passes]") {
  const std::string fibonacci = R"(
machine: {tiles: 8}
tensors: {a: {shape: [40], data: 0}, b: {shape: [40], data: 1}}
ops: [{name: sum, op: add, inputs: [a, b]}]
updates: {a: b, b: sum}
run: {steps: 10})";
  CHECK(first_of("a", fibonacci) == 55);
  CHECK(first_of("b", fibonacci) == 89);
}

TEST_CASE("State may be a rearrangement of itself", "[passes]") {
  checked_run(R"(
machine: {tiles: 8}
tensors: {cache: {shape: [6, 40]}, row: {shape: [1, 40]}, m: {shape: [24, 24]}}
ops:
  - {name: rest, op: slice, inputs: [cache], start: 1}
  - {name: shifted, op: concat, inputs: [rest, row]}
  - {name: turned, op: transpose, inputs: [m]}
updates: {cache: shifted, m: turned}
run: {steps: 3})");
}

TEST_CASE("A weight that replicas update apart is no longer equal on them", "[passes]") {
  const Result result = checked_run(R"(
machine: {tiles: 8}
tensors: {w: {shape: [64], weight: true}, x: {shape: [64], location: host}}
ops: [{name: next, op: add, inputs: [w, x]}, {name: sum, op: all_reduce, inputs: [w]}]
updates: {w: next}
run: {steps: 3, replicas: 2})");
  CHECK(result.simulation->profile.counters.traffic.link > Bytes(0));
}

TEST_CASE("An impossible update is refused by name", "[passes]") {
  const auto [setting, message] = GENERATE(table<Strings, std::string>({
      {{"updates={next: total}"}, "only a tensor can be updated"},
      {{"updates={total: nxt}"}, "'next'"},
      {{"tensors.total.location=host"}, "'total' is streamed from the host"},
      {{"tensors.total.shape=[16]"}, "its new value 'next' is float [16, 16]"},
      {{"outputs={total: host}"}, "send 'next' instead"},
      {{"ops=[{name: a, op: relu, inputs: [total]}, {name: next, op: relu, inputs: [a], stage: "
        "1}]"},
       "read and update it in one stage"},
  }));
  CHECK_THROWS_WITH(job_of(counter, setting), Contains(message));
}

TEST_CASE("Other readers of a state go first, so that its update is free", "[passes]") {
  const std::string next = "{name: next, op: add, inputs: [total, x]}";
  const std::string seen = "{name: seen, op: relu, inputs: [total]}";
  const auto cycles_with = [](const std::string& ops) {
    return timed_run(counter, {"ops=[" + ops + "]"}).profile.cycles.count();
  };
  CHECK(cycles_with(next + ", " + seen) == cycles_with(seen + ", " + next));
}

}  // namespace tilesim
