#include <fmt/core.h>

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Two branches, each of which makes a large tensor and reduces it.
constexpr const char* two_branches = R"(
tensors: {row: {shape: [1, 64], weight: true}, column: {shape: [64, 1], weight: true}}
ops:
  - {name: a, op: add, inputs: [row, column]}
  - {name: b, op: mul, inputs: [row, column]}
  - {name: A, op: reduce, inputs: [a], dims: [0]}
  - {name: B, op: reduce, inputs: [b], dims: [0]})";

std::string order_of(const std::string& workload, const Strings& overrides = {}) {
  const Job job = job_of(workload, overrides);
  std::string names;
  for (const Unit& unit : job.workload.schedule.order) {
    names += job.workload.schedule.graph[unit.front()].name;
  }
  return names;
}

}  // namespace

TEST_CASE("Large tensors live briefly, unless something ranks higher", "[schedule]") {
  CHECK(order_of(two_branches) == "aAbB");
  CHECK(order_of(two_branches, {"ops.a.after=[B]"}) == "bBaA");
  CHECK(order_of(two_branches, {"ops.a.priority=1", "ops.b.priority=2"}).starts_with("ba"));
  CHECK(order_of(two_branches, {"ops.A.priority=-1"}) == "bBaA");
  CHECK_THAT(order_of(two_branches, {"ops.b.tied_to=a"}), Contains("ab"));
  CHECK_THROWS_WITH(order_of(two_branches, {"ops.a.after=[A]"}), Contains("form a cycle"));
  CHECK_THROWS_WITH(order_of(two_branches, {"ops.a.after=[row]"}), Contains("not an op"));
}

TEST_CASE("Ten thousand ops keep one large tensor at a time", "[schedule]") {
  std::string makers = "tensors: {x: {shape: [4096], weight: true}}\nops:\n";
  std::string users;
  std::string paired;
  for (int i = 0; i < 5000; ++i) {
    makers += fmt::format("- {{name: a{}, op: relu, inputs: [x]}}\n", i);
    users += fmt::format("- {{name: b{0}, op: reduce, inputs: [a{0}], dims: [0]}}\n", i);
    paired += fmt::format("a{0}b{0}", i);
  }
  const bool in_pairs = order_of(makers + users) == paired;
  CHECK(in_pairs);
}

}  // namespace tilesim
