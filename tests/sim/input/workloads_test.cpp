#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

constexpr const char* one_sum = R"(machine: gc2
tensors:
  x: {shape: [4, 5]}
ops:
  - {name: y.sum, op: reduce, inputs: [x], dims: [0]})";

}  // namespace

TEST_CASE("Overrides reach ops by name and list items by position", "[input]") {
  const Job job = job_of(one_sum, {"tensors.x.shape.1=7", "ops.y.sum.keep_dims=true",
                                   "tensors.x.dtype=fp16", "machine.tiles=3"});
  CHECK(job.workload.graph.values.back().type == TensorType{{1, 7}, ElementType::Half});
  CHECK(job.machine.name == "gc2");
  CHECK(job.machine.tiles == 3);
}

TEST_CASE("A workload's mistakes name the key and a remedy", "[input]") {
  const auto [assignment, message] = GENERATE(table<std::string, std::string>({
      {"tensors.x.shape=[4, 0]", "tensors.x.shape.1: 0 is out of range; use 1 or more"},
      {"tensors.x.shape=[1e10, 1e10]", "past the limit of 281,474,976,710,656 elements"},
      {"tensors.x.shape=[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]", "32"},
      {"tensors.x.dtpye=half", "'dtype'"},
      {"tensors.z.dtype=half", "'tensors' has no 'z'"},
      {"tensors.x.mapping={tile: 1216}", "use 0 to 1,215"},
      {"tensors.x.data=absent.npy", "absent.npy"},
      {"ops.y.sum.op=redcue", "'reduce'"},
      {"ops=[]", "nothing to run"},
      {"machine.tiles", "a key or a value is missing"},
  }));
  CHECK_THROWS_WITH(job_of(one_sum, {assignment}), Contains(message));
}

}  // namespace tilesim
