#include "sim/input/source_values.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("A convolution's random weights are scaled by the size of a filter", "[input]") {
  const Job job = job_of(R"(tensors:
  x: {shape: [1, 12, 5, 5]}
  w: {shape: [8, 12, 5, 5], weight: true}
ops: [{name: y, op: conv, inputs: [x, w]}])");
  const Numbers weights = numbers_of(*SourceValues(job.workload).at(1, 0, 0));
  CHECK(std::ranges::max(weights) == Approx(0.1).margin(0.001));  // The root of 3 / 300.
}

}  // namespace tilesim
