#include "tests/models/compiler/passes/schedules.hpp"

namespace tilesim {
namespace {

constexpr const char* two_products = R"(
machine: {tiles: 36}
tensors: {x: {shape: [256, 256]}, w: {shape: [256, 256], weight: true}}
ops:
  - {name: a, op: matmul, inputs: [x, w]}
  - {name: b, op: matmul, inputs: [a, w]}
run: {steps: 20})";

}  // namespace

TEST_CASE("Pipeline stages overlap across steps, and chips alone do not", "[passes]") {
  const auto step_of = [](const Strings& overrides) {
    return static_cast<double>(timed_run(two_products, overrides).profile.step_cycles.count());
  };
  const Profile pipelined = timed_run(two_products, {"ops.b.stage=1"}).profile;
  CHECK(pipelined.counters.traffic.link == Bytes(256) * 256 * 4 * 20);
  CHECK(step_of({"ops.b.stage=1"}) < 0.6 * step_of({"ops.b.chip=1"}));
  // Twenty steps through two stages take 21 turns, of which the last has no copy.
  CHECK(pipelined.cycles > pipelined.step_cycles * 20);
  CHECK(pipelined.cycles < pipelined.step_cycles * 21);
}

TEST_CASE("An op follows its inputs, unless they are only weights", "[passes]") {
  const auto chip_of = [](std::size_t op, const Strings& overrides) {
    return plan_job(job_of(two_products, overrides)).ops[op].chip;
  };
  CHECK(chip_of(1, {"ops.a.chip=2"}) == 2);
  CHECK(chip_of(0, {"ops.b.chip=2"}) == 0);
  CHECK(chip_of(0, {"ops.b.chip=2", "ops.a.inputs=[w, w]"}) == 2);
}

TEST_CASE("Execution phases run in order, whatever the priorities", "[passes]") {
  CHECK(schedule_of(two_products, {"ops.b.inputs=[x, w]", "ops.a.priority=9",
                                   "ops.a.execution_phase=1"}) == "b a");
}

TEST_CASE("A chip loads its weights while another runs the phase before", "[passes]") {
  const auto cycles_in = [](const std::string& phase) {
    return timed_run(two_products,
                     {"run.steps=1", "tensors.v={shape: [256, 256], location: remote}",
                      "ops.b.inputs=[a, v]", "ops.b.chip=1", "ops.b.execution_phase=" + phase})
        .profile.cycles;
  };
  CHECK(cycles_in("1") == cycles_in("0"));
}

TEST_CASE("A setting with nothing to act on draws a note", "[passes]") {
  const auto notes_of = [](const Strings& overrides) {
    return fmt::to_string(fmt::join(plan_job(job_of(two_products, overrides)).notes, "; "));
  };
  const std::string mode = "run.batch_serialization.schedule=overlap_on_io";
  CHECK(notes_of({}).empty());
  CHECK_THAT(notes_of({mode}), Contains("a factor above 1"));
  CHECK_THAT(notes_of({mode, "run.batch_serialization.factor=2"}), Contains("needs io_tiles"));
  CHECK_THAT(notes_of({"run.io_tiles=32", "run.host_overlap=loops"}),
             Contains("IO tiles idle") && Contains("needs a host stream"));

  const std::string joins = "run.batch_serialization.concat_on=[stage]";
  const std::string slices = "run.batch_serialization.factor=2";
  CHECK_THAT(notes_of({joins}), Contains("concat_on joins nothing"));
  CHECK_THAT(notes_of({joins, slices}), Contains("concat_on changes nothing"));
  CHECK(notes_of({joins, slices, "ops.b.chip=1"}).empty());
  CHECK_THAT(notes_of({"run.prefetch_depth=3"}), Contains("prefetch_depth changes nothing"));
  CHECK_THAT(notes_of({"run.merge_exchanges=false"}), Contains("merge_exchanges changes nothing"));
  CHECK_THAT(notes_of({"tensors.z={shape: [8], weight: true, location: remote, sharded: true}"}),
             Contains("sharded splits nothing"));
  CHECK_THAT(notes_of({"machine.chips=4"}), Contains("the rest idle"));
}

TEST_CASE("The order of a workload's tensors and outputs does not steer it", "[passes]") {
  const auto order_of = [](const std::string& tensors, const std::string& outputs) {
    const Schedule schedule =
        job_of(
            "ops: [{name: a, op: add, inputs: [p, q]}, {name: b, op: mul, inputs: [p, q]}]",
            {"tensors={" + tensors + "}", "outputs={" + outputs + "}", "run.merge_exchanges=false"})
            .workload.schedule;
    Strings names;
    for (const Unit& unit : schedule.order) {
      names.push_back(schedule.graph[unit.front()].name);
    }
    return names;
  };
  const std::string p = "p: {shape: [64], location: host}";
  const std::string q = "q: {shape: [64], location: remote}";
  CHECK(order_of(p + ", " + q, "a: host, b: remote") ==
        order_of(q + ", " + p, "b: remote, a: host"));
}

TEST_CASE("An op that no output needs does not run, and nor does its remote load", "[passes]") {
  const Strings unread{"outputs=[a]", "tensors.z={shape: [256, 4], location: remote}",
                       "ops.b.inputs=[a, z]"};
  CHECK(schedule_of(two_products, unread) == "a");
  CHECK_THAT(
      schedule_of(two_products, {unread[0], unread[1], unread[2], "tensors.z.location=host"}),
      Contains("L"));
}

TEST_CASE("An impossible setting is refused by name", "[passes]") {
  const auto [overrides, message] = GENERATE(table<Strings, std::string>({
      {{"run.io_tiles=30"}, "run.io_tiles"},
      {{"run.io_tiles=33"}, "run.io_tiles"},
      {{"run.io_tiles=36"}, "leaves some tiles to compute"},
      {{"run.host_overlap=loops"}, "set run.io_tiles"},
      {{"ops.a.stage=1", "ops.b.stage=0"}, "whose stage is the later 1"},
      {{"ops.b.stage=1", "ops.a.execution_phase=1"}, "stage or execution_phase"},
      {{"machine.chips=2", "run.replicas=3"}, "chips"},
      {{"tensors.w.sharded=true"}, "sharded"},
      {{"tensors.x.location=remote", "machine.remote.bandwidth=0 B/s"}, "needs remote memory"},
  }));
  CHECK_THROWS_WITH(job_of(two_products, overrides), Contains(message));
  CHECK(job_of(two_products, {"run.io_tiles=34"}).workload.run.io_tiles == 34);
}

}  // namespace tilesim
