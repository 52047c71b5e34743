#include "models/compiler/planners/sparse/plan.hpp"

#include "tests/models/compiler/planners/sparse/layers.hpp"
#include "tests/support/rig.hpp"

namespace tilesim::compiler::sparse {
namespace {

/// Two groups of 12 x 18 on 24 tiles. Its buckets have no slack, so an uneven pattern spills.
Geometry small_plan(bool buckets_move = false) {
  const Layer layer{.size = {12, 18, 8},
                    .density = 0.25,
                    .data = ElementType::Float,
                    .passes = every_pass,
                    .oversize = 0,
                    .groups = 2};
  return {layer, {.partition = {2, 3, 2}, .buckets_move = buckets_move}, 6};
}

Pattern small_pattern(double skew) {
  return random_pattern({.rows = 12, .columns = 18, .entries = 54, .skew = skew, .groups = 2},
                        RandomKey(1));
}

/// Small whole numbers, so that every order of adding them is exact.
Array whole_numbers(const Shape& shape, Count period) {
  Array array({shape});
  for (Count i = 0; i < array.size(); ++i) {
    array.set(i, static_cast<double>(i % period - 2));
  }
  return array;
}

/// A plan with a pattern in its buckets, and values for its operands.
struct FilledLayer {
  FilledLayer(const Geometry& geometry, double skew)
      : pattern(small_pattern(skew)), buckets(fill_buckets(pattern, geometry, machine)) {}

  Machine machine = gc200_with(24);
  Pattern pattern;
  Buckets buckets;
  Array x = whole_numbers({8, 36}, 5);
  Array dy = whole_numbers({8, 24}, 7);
  Array values = whole_numbers({24, buckets.elements()}, 11);
};

/// A pass's result, worked out one non-zero at a time.
Numbers expected_result(const FilledLayer& layer, Pass pass) {
  Counts slot_of(layer.pattern.elements());
  layer.buckets.for_each_element([&](Count element, Count slot) { slot_of[element] = slot; });
  std::array results{Numbers(layer.dy.size()), Numbers(layer.x.size()),
                     Numbers(layer.values.size())};
  Count element = 0;
  layer.pattern.for_each_element([&](Count row, Count column) {
    const Count slot = slot_of[element++];
    for (Count sample = 0; sample < 8; ++sample) {
      const Count output = sample * 24 + row;
      const Count input = sample * 36 + row / 12 * 18 + column;
      results[0][output] += layer.values.get(slot) * layer.x.get(input);
      results[1][input] += layer.values.get(slot) * layer.dy.get(output);
      results[2][slot] += layer.dy.get(output) * layer.x.get(input);
    }
  });
  return results.at(index(pass));
}

struct PassRun {
  Layout result;
  Count compute_sets = 0;
  Bytes received;
};

/// Places, lowers and runs one pass, and checks its values.
PassRun run_pass(const Geometry& geometry, Pass pass, double skew) {
  const FilledLayer layer(geometry, skew);
  const PassPlan plan =
      plan_pass(pass, layer.buckets, layer.pattern, layer.machine, layer.machine.all_tiles());
  Rig rig(layer.machine);
  const auto load = [&](const SharedLayout& layout, const Array& values) {
    return layout ? rig.input(*layout, values).variables : std::vector<VariableId>{};
  };
  const auto x = load(plan.inputs.layout, layer.x);
  const auto dy = load(plan.gradients.layout, layer.dy);
  const auto values = load(plan.values, layer.values);
  const auto meta_info = load(
      plan.meta_info,
      meta_info_array(encode(layer.buckets, layer.pattern, false), layer.buckets.stored.words));
  const auto lower = pass == Pass::GradWeights ? lower_weight_gradient : lower_product;
  const Tensor result{
      plan.result, ElementType::Float,
      lower(plan, {x, dy, values, meta_info}, rig.builder.tensor_storage("result"), rig.builder)};
  CHECK(rig.run({result}).front() == expected_result(layer, pass));
  return {*plan.result, plan.compute_sets(), rig.profile.counters.traffic.exchange_received};
}

}  // namespace

TEST_CASE("The planner's mappings put each position on the tile that PopLibs does", "[sparse]") {
  // Bucket 20 is (i, j, k) = (1, 1, 0) of the second group, whose tiles start at 12.
  const Geometry inputs_move = small_plan(false);
  CHECK(inputs_move.initial_distribution == PerDimension{1, 1, 1, 2});
  CHECK(inputs_move.tile_of(20, Pass::Forward) == 12 + (1 * 2 + 0) * 2 + 1);
  CHECK(inputs_move.tile_of(20, Pass::GradInput) == 17);
  CHECK(inputs_move.tile_of(20, Pass::GradWeights) == 12 + (1 * 3 + 1) * 2 + 0);
  CHECK(small_plan(true).tile_of(20, Pass::GradWeights) == 17);
}

TEST_CASE("Another mapping puts a pass on other tiles, with the same values", "[sparse]") {
  const Pass pass = GENERATE(Pass::Forward, Pass::GradInput, Pass::GradWeights);
  const Geometry planned = small_plan(GENERATE(false, true));
  Geometry changed = planned;
  changed.mappings.at(index(pass)) = GENERATE(Mapping{{3, 2, 1, 0}}, Mapping{{1, 0, 2, 3}});
  CHECK(run_pass(changed, pass, 1).result.buffers != run_pass(planned, pass, 1).result.buffers);
}

TEST_CASE("An input gradient with a mapping of its own is sent the buckets", "[sparse]") {
  Geometry changed = small_plan();
  changed.mappings.at(index(Pass::GradInput)) = {{0, 3, 1, 2}};
  CHECK(run_pass(changed, Pass::GradInput, 0).received >
        run_pass(small_plan(), Pass::GradInput, 0).received);
}

TEST_CASE("Propagation brings the buckets that the initial distribution does not", "[sparse]") {
  const Pass pass = GENERATE(Pass::Forward, Pass::GradInput);
  const auto run_with = [&](const PerDimension& distribution) {
    Geometry geometry = small_plan();
    geometry.initial_distribution = distribution;
    return run_pass(geometry, pass, 1);
  };
  // The pattern spills along x, so there are 5 other cells to visit, of 2 buckets each.
  const PassRun planned = run_with({1, 1, 1, 2});
  const PassRun own_bucket = run_with({1, 1, 1, 1});
  const PassRun row_of_cells = run_with({1, 1, 3, 2});
  const PassRun whole_group = run_with({1, 2, 3, 2});
  CHECK(own_bucket.compute_sets == planned.compute_sets + 1);
  CHECK(whole_group.compute_sets == planned.compute_sets - 10);
  CHECK(row_of_cells.received > planned.received);
  CHECK_THROWS_WITH(run_with({1, 2, 1, 2}), Contains("consecutive buckets"));
}

}  // namespace tilesim::compiler::sparse
