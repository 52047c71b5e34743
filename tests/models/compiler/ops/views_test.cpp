#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

const std::string gated = R"(
machine: {tiles: 8}
tensors:
  table: {shape: [4, 3], data: 1, weight: true}
  x: {shape: [4, 3], data: 2}
ops:
  - {name: joined, op: concat, axis: 1, inputs: [x, table]}
  - {name: halves, op: split, axis: 1, at: 3, inputs: [joined]}
  - {name: y, op: sub, inputs: [halves.rest, halves]}
outputs: [halves, halves.rest, y]
)";

}  // namespace

TEST_CASE("Both results of a split are named, computed, checked and dumped", "[ops]") {
  const std::string factor = GENERATE("1", "2", "3");
  const Result result = checked_run(gated, {"run.batch_serialization.factor=" + factor});
  REQUIRE(result.outputs.size() == 3);
  CHECK(result.outputs[1].name == "halves.rest");
  CHECK(numbers_of(result.outputs[0].values) == Numbers(12, 2));
  CHECK(numbers_of(result.outputs[1].values) == Numbers(12, 1));
  CHECK(numbers_of(result.outputs[2].values) == Numbers(12, -1));
  CHECK(std::ranges::count(result.schedule, "halves", &ScheduledOp::name) == std::stoi(factor));
}

TEST_CASE("A split along the batch runs whole, and must leave two parts", "[ops]") {
  const Result result =
      checked_run(gated, {"run.batch_serialization.factor=2", "tensors.x.data=random",
                          "ops.halves.axis=0", "ops.halves.at=-2"});
  CHECK(result.outputs[1].values.type().shape == Shape{2, 6});
  CHECK(std::ranges::count(result.schedule, "halves", &ScheduledOp::name) == 1);
  CHECK_THROWS_WITH(
      job_of(gated, {"ops.halves.at=6"}),
      Contains("ops.halves: a split at 6 on axis 1 of shape [4, 6] leaves one part empty"));
}

}  // namespace tilesim
