#include "sim/run/fitting_factor.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("A factor is suggested only if it fits", "[run]") {
  // A tile has 624 KiB, so 4 MiB on two tiles need four slices.
  const std::string location = GENERATE("remote", "chip");
  const auto job_with = [&](Count factor) {
    return job_of(R"(
machine: {tiles: 2}
tensors: {x: {shape: [1024, 1024]}}
ops: [{name: y, op: reduce, inputs: [x], dims: [1]}])",
                  {"tensors.x.location=" + location,
                   "run.batch_serialization.factor=" + std::to_string(factor)});
  };
  const Result whole = run_job(job_with(1));
  REQUIRE_FALSE(whole.simulation->memory.fits);
  CHECK(fitting_factor(whole, job_with).value_or(0) == (location == "remote" ? 4 : 0));
}

TEST_CASE("Slices whose code overflows a tile draw a smaller factor", "[run]") {
  const auto job_with = [](Count factor) {
    return job_of(R"(
machine: {tiles: 1, tile: {memory: 18 KiB}}
tensors: {x: {shape: [1024, 4], location: remote}}
ops: [{name: y, op: relu, inputs: [x]}]
outputs: {y: remote})",
                  {"run.batch_serialization.factor=" + std::to_string(factor)});
  };
  const Result sliced = run_job(job_with(1024));
  REQUIRE_FALSE(sliced.simulation->memory.fits);
  const Count factor = fitting_factor(sliced, job_with).value();
  CHECK(memory_of(job_with(factor)).fits);
  CHECK_FALSE(memory_of(job_with(factor / 2)).fits);
}

}  // namespace tilesim
