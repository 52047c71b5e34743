#include "models/compiler/ir/verifier.hpp"

#include "models/compiler/stages.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

constexpr const char* with_state = R"(
machine: {tiles: 4}
tensors: {total: {shape: [4]}, x: {shape: [4]}}
ops: [{name: next, op: add, inputs: [total, x]}, {name: seen, op: relu, inputs: [total], after: [next]}]
updates: {total: next})";

}  // namespace

TEST_CASE("The IR's verifier finds what a faulty pass might leave", "[ir]") {
  Schedule schedule = job_of(with_state).workload.schedule;
  const auto verify = [&] { ir::verify(schedule.graph, schedule.order); };
  REQUIRE(schedule.order.size() == 3);
  REQUIRE_NOTHROW(verify());
  SECTION("a read after the overwrite") {
    std::swap(schedule.order[1], schedule.order[2]);
    CHECK_THROWS_WITH(verify(), Contains("'seen' reads memory that has been overwritten"));
  }
  SECTION("a read before the write") {
    std::swap(schedule.order[0], schedule.order[2]);
    CHECK_THROWS_WITH(verify(), Contains("runs before its input is made"));
  }
  SECTION("an op that is left out") {
    schedule.order.pop_back();
    CHECK_THROWS_WITH(verify(), Contains("never runs"));
  }
  SECTION("a wrong type") {
    schedule.graph.values[1].type.shape = {5};
    CHECK_THROWS_WITH(verify(), Contains("'next' has inputs of other types"));
  }
}

TEST_CASE("The IR is printed after any stage", "[ir]") {
  const Job job = job_of(with_state);
  const auto after = [&](std::string_view stage) {
    return ir_after(stage, job.workload, job.machine);
  };
  CHECK_THAT(after("read"),
             Contains("%2:next float[4] = add(%0:total, %1:x)") && !Contains("update("));
  CHECK_THAT(after("add_updates"), Contains("= update(%0:total, %2:next)"));
  CHECK_THAT(after("layout"), Contains("t0 float[4] on chip 0, in 1 buffer: total"));
  CHECK_THROWS_WITH(after("serialise_batch"),
                    Contains("use one of: read, prune, drop_lone_collectives"));
}

}  // namespace tilesim
