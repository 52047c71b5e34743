#include <cmath>

#include <fmt/core.h>

#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

/// The losses of two rows of three classes.
Numbers losses_of(const Numbers& logits, const Numbers& labels, const std::string& type) {
  const Scratch scratch;
  const std::string workload = fmt::format(
      "tensors: {{logits: {{data: {}, dtype: {}}}, labels: {{data: {}}}}}\n"
      "ops: [{{name: loss, op: cross_entropy, inputs: [logits, labels]}}]",
      scratch.write("logits.npy", to_npy(array_of({{2, 3}}, logits))), type,
      scratch.write("labels.npy", to_npy(array_of({{2}, ElementType::Int}, labels))));
  return numbers_of(checked_run(workload, {"machine.tiles=2"}).outputs[0].values);
}

}  // namespace

TEST_CASE("Cross-entropy is minus the logarithm of the label's probability", "[ops]") {
  const Numbers logits{7, 7, 7, 0, std::log(2), std::log(5)};
  CHECK_THAT(losses_of(logits, {2, 1}, "float"),
             Catch::Matchers::Approx(Numbers{std::log(3), std::log(4)}).margin(1e-5));
}

TEST_CASE("Cross-entropy in half survives huge and masked logits", "[ops]") {
  CHECK(losses_of({1000, 0, -1000, 50, -HUGE_VAL, 0}, {2, 0}, "half") == Numbers{2000, 0});
}

TEST_CASE("A label that names no class is refused", "[ops]") {
  const double label = GENERATE(3, -1);
  CHECK_THROWS_WITH(losses_of(Numbers(6), {0, label}, "float"),
                    Contains("ops.loss") && Contains(fmt::format("label 1 is {}", label)) &&
                        Contains("from 0 to 2"));
}

TEST_CASE("Cross-entropy refuses inputs that are no logits and labels", "[ops]") {
  const auto [inputs, message] = GENERATE(table<std::string, std::string>({
      {"row, labels", "its logits have the shape [4]"},
      {"logits, row", "its labels are float"},
      {"logits, more", "make them [4]"},
  }));
  CHECK_THROWS_WITH(job_of("tensors: {logits: {shape: [4, 5]}, row: {shape: [4]},\n"
                           "  labels: {shape: [4], dtype: int}, more: {shape: [5], dtype: int}}\n"
                           "ops: [{name: loss, op: cross_entropy, inputs: [" +
                           inputs + "]}]"),
                    Contains("job.yaml:3: ops.loss") && Contains(message));
}

}  // namespace tilesim
