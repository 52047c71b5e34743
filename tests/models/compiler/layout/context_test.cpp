#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

const std::string turned_weights = R"(
machine: {tiles: 24}
tensors:
  x: {shape: [20, 72], dtype: half}
  w: {shape: [60, 72], dtype: half, weight: true}
ops:
  - {name: matrix, op: reshape, inputs: [w], shape: [60, 72]}
  - {name: turned, op: transpose, inputs: [matrix]}
  - {name: y, op: matmul, inputs: [x, turned]}
outputs: [y]
)";

}  // namespace

TEST_CASE("Weights behind views cost what they do without them", "[layout]") {
  const std::string shape = GENERATE("[60, 72]", "[4320]", "[6, 10, 8, 9]", "[45, 96]");
  CAPTURE(shape);
  const Strings viewed{"tensors.w.shape=" + shape};
  const Strings direct{"ops.y.inputs=[x, w]", "ops.y.transpose_b=true"};
  CHECK(checked_run(turned_weights, viewed).simulation->profile.cycles ==
        timed_run(turned_weights, direct).profile.cycles);
}

TEST_CASE("Remote weights behind a transpose land where the product wants them", "[layout]") {
  const Strings viewed{"tensors.w.location=remote"};
  const Strings direct{viewed.front(), "ops.y.inputs=[x, w]", "ops.y.transpose_b=true"};
  CHECK(checked_run(turned_weights, viewed).simulation->profile.cycles ==
        timed_run(turned_weights, direct).profile.cycles);
}

TEST_CASE("A view does not move a tensor that the user has mapped", "[layout]") {
  CHECK(checked_run(turned_weights, {"tensors.w.mapping=linear"}).simulation->profile.cycles >
        timed_run(turned_weights).profile.cycles);
}

}  // namespace tilesim
