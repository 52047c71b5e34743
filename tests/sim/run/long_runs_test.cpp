#include "sim/run/long_runs.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// A step has 2 × 256³ flops, so 10¹² steps have 3.4 × 10¹⁹, and 64 bits hold 9.2 × 10¹⁸.
constexpr const char* endless_product = R"(
machine: {tiles: 16}
run: {steps: 1e12}
tensors: {a: {shape: [256, 256]}, b: {shape: [256, 256], weight: true}}
ops: [{name: y, op: matmul, inputs: [a, b]}])";

}  // namespace

TEST_CASE("A count that overflows over many steps names run.steps", "[run]") {
  const auto names_steps = Contains("in 1,000,000,000,000 steps; lower run.steps");
  CHECK_THROWS_WITH(run_job(job_of(endless_product)), names_steps);
  CHECK_THROWS_WITH(plan_job(job_of(endless_product)), names_steps);
  // Here only the sum over the replicas overflows.
  CHECK_THROWS_WITH(run_job(job_of(endless_product, {"run.steps=1e11", "run.replicas=4"})),
                    Contains("lower run.steps"));
  CHECK_THROWS_WITH(
      plan_job(job_of(endless_product, {"run.steps=1e6", "train={loss: y, accumulation: 1e6}"})),
      Contains("micro-batches; lower run.steps or train.accumulation"));
}

TEST_CASE("Other errors, and an overflow in one step, do not name run.steps", "[run]") {
  const auto overflow = []() -> Result { throw_overflow(); };
  CHECK_THROWS_WITH(blaming_steps({.steps = 1}, overflow), Contains("use smaller sizes"));
  const auto mistake = []() -> Result { throw InputError("a problem", "a remedy"); };
  CHECK_THROWS_WITH(blaming_steps({.steps = 2}, mistake), "a problem; a remedy");
}

}  // namespace tilesim
