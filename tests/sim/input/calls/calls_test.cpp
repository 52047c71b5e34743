#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

struct WithBlock {
  Scratch scratch;
  std::string layer = scratch.write("layer.yaml", R"(
params: {factor: 1}
tensors: {x: {shape: [4]}, w: {shape: [4], data: $factor, weight: true}}
ops:
  - {name: y, op: mul, inputs: [x, w]}
  - {name: total, op: reduce, inputs: [x], dims: [0]})");
  std::string workload =
      "tensors: {a: {shape: [4], data: 1}}\n"
      "ops: [{name: stack, op: call, inputs: {x: a}, params: {factor: 2}, "
      "repeat: 3, file: " +
      layer + "}]";

  double first_value(const Strings& overrides) const {
    return checked_run(workload, overrides).outputs[0].values.get(0);
  }
};

}  // namespace

TEST_CASE_METHOD(WithBlock, "Each repeat feeds the next, and has its own weights", "[calls]") {
  const Result result = checked_run(workload);
  CHECK(result.outputs[0].name == "stack");
  CHECK(result.outputs[0].values.get(0) == 8);
  CHECK(result.ops[4].name == "stack/2/y");
  CHECK(first_value({"outputs=[stack.total]"}) == 16);
  CHECK(first_value({"outputs=[stack/0/y]"}) == 2);
  CHECK(first_value({"ops.stack.repeat=5"}) == 32);
}

TEST_CASE_METHOD(WithBlock, "Overrides reach one repeat, or all", "[calls]") {
  CHECK(first_value({"tensors.stack/1/w.data=5"}) == 20);
  CHECK(first_value({"ops.stack/*/y.op=add"}) == 7);
  CHECK(first_value({"tensors.stack/*/w.data=3"}) == 27);
  CHECK_THROWS_WITH(first_value({"ops.stack/3/y.op=add"}), Contains("'stack/*/y'"));
}

TEST_CASE_METHOD(WithBlock, "A call's mistakes are named", "[calls]") {
  const auto [assignment, message] = GENERATE(table<std::string, std::string>({
      {"tensors.a.shape=[5]",
       "'stack/0/x' is declared as float [4], but is given 'a', which is float [5]"},
      {"ops.stack.inputs={z: a}", "has no such tensor"},
      {"ops.stack.inputs={x: stack}", "form a cycle"},
      {"ops.stack.params={factr: 1}", "'factor'"},
      {"ops.stack.repeat=100000", "past the limit of 100,000"},
      {"ops.stack.file=absent.yaml", "absent.yaml"},
  }));
  CHECK_THROWS_WITH(job_of(workload, {assignment}), Contains(message));
}

TEST_CASE("A file that calls itself is refused", "[calls]") {
  const Scratch scratch;
  const std::string text =
      "ops: [{name: again, op: call, file: " + scratch.path("self.yaml") + "}]";
  scratch.write("self.yaml", text);
  CHECK_THROWS_WITH(job_of(text), Contains("calls itself"));
}

}  // namespace tilesim
