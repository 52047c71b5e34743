#include "tests/models/compiler/passes/training/networks.hpp"

namespace tilesim {

TEST_CASE("Each micro-batch has a new mask, which its gradient passes too", "[training]") {
  // A kept element is doubled. So each time, it lowers its weight by 2 · 64 / (2 · 64) = 1.
  const Result result = checked_run(
      R"(
machine: {tiles: 4}
tensors: {w: {shape: [64], weight: true, data: 4}}
ops: [{name: y, op: dropout, inputs: [w], rate: 0.5}]
outputs: {y: host}
train: {loss: y, learning_rate: 64, accumulation: 2})",
      {fmt::format("train.recompute={}", GENERATE("none", "stages"))});
  const Numbers y = output_named(result, "y");
  const Numbers first(y.begin(), y.begin() + 64);
  const Numbers second(y.begin() + 64, y.end());
  CHECK(first != second);
  Numbers expected;
  for (std::size_t i = 0; i < first.size(); ++i) {
    expected.push_back(4 - (first[i] + second[i]) / 8);
  }
  CHECK(output_named(result, "w") == expected);
}

}  // namespace tilesim
