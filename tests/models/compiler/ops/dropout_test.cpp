#include "models/compiler/ops/dropout.hpp"

#include <fmt/core.h>

#include "tests/support/jobs.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/planned.hpp"

namespace tilesim {
namespace {

struct DropoutCase {
  DropoutCase(const DropoutAttributes& attributes, const Array& x, double number, double key = 7)
      : inputs{x, Array::filled({{1}}, number), Array::filled({{1}}, key)},
        operation(make_operation(attributes, {x.type(), {{1}}, {{1}}})) {}

  Array reference() const { return reference_for(*operation, inputs).values; }

  std::vector<Array> inputs;
  SharedOperation operation;
};

}  // namespace

TEST_CASE("Dropout clears its share, and scales the rest", "[ops]") {
  const Array ones = Array::filled({{100, 100}}, 1);
  const Numbers first = numbers_of(DropoutCase({0.2}, ones, 0).reference());
  // The count's standard deviation is 40.
  CHECK(std::ranges::count(first, 0) == Approx(2000).margin(160));
  CHECK(std::ranges::count(first, 0) + std::ranges::count(first, 1.25) == 10'000);

  // Independent masks both drop 4% of the elements, with a standard deviation of 20.
  const auto [number, key] = GENERATE(table<double, double>({{1, 7}, {0, 8}}));
  Numbers sums = numbers_of(DropoutCase({0.2}, ones, number, key).reference());
  std::ranges::transform(sums, first, sums.begin(), std::plus{});
  CHECK(std::ranges::count(sums, 0) == Approx(400).margin(80));
}

TEST_CASE("Micro-batches have the mask of the batch that they make up", "[ops]") {
  const Array batch = array_of({{6, 10}});
  const Box last_third{{4, 6}, {0, 10}};
  CHECK(numbers_of(DropoutCase({0.5}, part_of(batch, last_third), 2).reference()) ==
        numbers_of(part_of(DropoutCase({0.5}, batch, 0).reference(), last_third)));
}

TEST_CASE("The tiles draw a slice's part of the whole mask, however it lies", "[ops]") {
  FOR_SEEDS(dice, 100);
  const TensorType whole{
      random_shape(dice, 3, 12),
      dice.among({ElementType::Float, ElementType::Half, ElementType::Bfloat16})};
  const Array x = Array::random(whole, RandomKey(seed));
  DropoutAttributes of_slice{0.5, whole.shape};
  Box box;
  for (const Count size : whole.shape) {
    of_slice.origin.push_back(dice.between(0, size / 2));
    box.push_back({of_slice.origin.back(), size});
  }
  const DropoutCase slice(of_slice, part_of(x, box), 3);
  const Numbers wanted = numbers_of(part_of(DropoutCase({0.5}, x, 3).reference(), box));
  CHECK(numbers_of(slice.reference()) == wanted);
  CHECK(values_on_tiles(*slice.operation, slice.inputs, dice) == wanted);
}

TEST_CASE("Without training, dropout changes no value and no cycle", "[ops]") {
  const auto network = [](bool drops) {
    const auto before = [&](const std::string& input) {
      return drops ? fmt::format("- {{name: {0}_kept, op: dropout, rate: 0.5, inputs: [{0}]}}\n",
                                 input)
                   : "";
    };
    return fmt::format(
        "tensors: {{x: {{shape: [64, 48]}}, w: {{shape: [48, 48], weight: true}}}}\nops:\n"
        "{1}- {{name: h, op: matmul, inputs: [x{0}, w]}}\n"
        "{2}- {{name: a, op: relu, inputs: [h{0}]}}\n"
        "- {{name: y, op: matmul, inputs: [a, w]}}",
        drops ? "_kept" : "", before("x"), before("h"));
  };
  const Strings settings{"machine.tiles=16",
                         GENERATE("run.steps=1", "run.batch_serialization.factor=2")};
  CHECK(numbers_of(checked_run(network(true), settings).outputs[0].values) ==
        numbers_of(checked_run(network(false), settings).outputs[0].values));
  CHECK(timed_run(network(true), settings).profile.cycles ==
        timed_run(network(false), settings).profile.cycles);
}

TEST_CASE("Dropout refuses a rate or an input that does not suit", "[ops]") {
  const auto [keys, message] = GENERATE(table<std::string, std::string>({
      {"inputs: [x]", "give the share to drop"},
      {"inputs: [x], rate: 1", "would drop everything"},
      {"inputs: [x], rate: -0.1", "rate"},
      {"inputs: [i], rate: 0.1", "its input is int"},
  }));
  CHECK_THROWS_WITH(job_of("tensors: {x: {shape: [4]}, i: {shape: [4], dtype: int}}\n"
                           "ops: [{name: y, op: dropout, " +
                           keys + "}]"),
                    Contains("job.yaml:2: ops.y") && Contains(message));
}

}  // namespace tilesim
