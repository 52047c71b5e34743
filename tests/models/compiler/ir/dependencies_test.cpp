#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("Ops that wait for each other are named", "[ir]") {
  const std::string workload = R"(
tensors: {x: {shape: [4]}}
ops:
  - {name: a, op: reduce, inputs: [x], dims: []}
  - {name: b, op: reduce, inputs: [a], dims: []})";
  CHECK_THROWS_WITH(job_of(workload, {"ops.a.inputs=[b]"}),
                    Contains("job.yaml:4") && Contains("'a', 'b' form a cycle"));
  CHECK_THROWS_WITH(job_of(workload, {"ops.a.group=g", "ops.b.group=g"}), Contains("own group"));
}

}  // namespace tilesim
