#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

constexpr const char* three_sums = R"(
machine: {tiles: 16}
tensors: {a: {shape: [100], location: host}, b: {shape: [30], dtype: half, location: host}, c: {shape: [7]}}
ops:
  - {name: sum_a, op: all_reduce, inputs: [a]}
  - {name: after_a, op: relu, inputs: [sum_a]}
  - {name: sum_b, op: all_reduce, inputs: [b]}
  - {name: sum_c, op: all_reduce, inputs: [c]}
outputs: {after_a: chip, sum_b: host, sum_c: chip}
run: {replicas: 8})";

/// How many sets of rounds the collectives take.
Count separate_collectives(const Strings& overrides) {
  checked_run(three_sums, overrides);
  const Schedule schedule = job_of(three_sums, overrides).workload.schedule;
  return std::ranges::count_if(schedule.order, [&](const Unit& unit) {
    return kind_of(schedule.graph, schedule.graph[unit.front()]) == TaskKind::Collective;
  });
}

}  // namespace

TEST_CASE("Small collectives share their rounds", "[passes]") {
  CHECK(separate_collectives({}) == 1);
  CHECK(separate_collectives({"run.merge_exchanges=false"}) == 3);
  const auto on_links = [](const Strings& overrides) {
    return timed_run(three_sums, overrides).balance.busy.at(index(Resource::Link));
  };
  CHECK(on_links({}) * 2 < on_links({"run.merge_exchanges=false"}));
}

TEST_CASE("Collectives stay apart if they depend on each other, differ or are large", "[passes]") {
  CHECK(separate_collectives({"ops.sum_b.inputs=[after_a]", "ops.sum_c.inputs=[sum_b]",
                              "ops.sum_a.op=reduce_scatter", "ops.sum_b.op=reduce_scatter",
                              "ops.sum_c.op=reduce_scatter"}) == 3);
  CHECK(separate_collectives({"ops.sum_a.method=ring", "ops.sum_b.method=direct"}) == 3);
  CHECK(separate_collectives({"tensors.a.shape=[70000]", "tensors.c.shape=[70000]"}) == 3);
}

}  // namespace tilesim
