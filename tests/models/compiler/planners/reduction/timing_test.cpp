// Each row of the table in docs/reductions.md: what a GC200's worker takes, and the estimate.
#include "models/compiler/planners/reduction/cost.hpp"
#include "models/hardware/barrel.hpp"
#include "tests/support/testing.hpp"

namespace tilesim::compiler::reduction {
namespace {

using enum ElementType;
using enum ReduceFunction;
using enum Specialisation;

struct BothFigures {
  Count assembly = 0;
  Count estimator = 0;

  BothFigures operator+(BothFigures other) const {
    return {assembly + other.assembly, estimator + other.estimator};
  }
  BothFigures operator*(Count times) const { return {assembly * times, estimator * times}; }
};

void check_figures(const ReductionTask& task, BothFigures wanted) {
  const Work work = make_vertex(task)->work({.workers = 6});
  CHECK(worker_cycles(work.blocks, gc200_with(1).tile) == wanted.assembly);
  CHECK(estimate_vertex(task, TilePrices(gc200_with(1).tile)) == wanted.estimator);
}

/// Three slices of five rows.
ReductionRegion sliced_region(Count width) {
  return {.width = width,
          .partials = IrregularPartials{{.length = 5 * width, .count = 3, .stride = 8 * width}}};
}

}  // namespace

TEST_CASE("General vertices take the assembly's bundles", "[reduction]") {
  struct Row {
    ReduceParameters parameters;
    Count lanes;
    BothFigures region, block, row;
  };
  const Row row = GENERATE(values<Row>({{{Add, Float, Float}, 4, {30, 28}, {10, 11}, {7, 9}},
                                        {{Add, Half, Half}, 8, {32, 30}, {18, 15}, {9, 9}},
                                        {{Add, Half, Float}, 8, {32, 30}, {16, 11}, {9, 9}},
                                        {{Max, Float, Float}, 2, {28, 26}, {6, 8}, {5, 6}},
                                        {{Mul, Half, Half}, 4, {30, 28}, {10, 12}, {7, 6}}}));
  const ReductionRegion region = sliced_region(7 * row.lanes);
  const BothFigures block = row.block + BothFigures{10, 10} * 3 + row.row * 15;
  check_figures({General, row.parameters, {region, region}},
                BothFigures{24, 33} + (row.region + block * 7) * 2);
}

TEST_CASE("Misaligned halves shuffle, and leftover columns take a pass per bit", "[reduction]") {
  const auto pass = [](BothFigures setup, BothFigures row) {
    return setup + BothFigures{10, 10} * 3 + row * 15;
  };
  const BothFigures half_sum{24 + 32, 33 + 30};
  check_figures({General, {Add, Half, Half}, {sliced_region(10)}},
                half_sum + pass({18, 15}, {13, 9}) + pass({7, 7}, {5, 6}));
  check_figures({General, {Add, Half, Half}, {sliced_region(9)}},
                half_sum + pass({18, 15}, {14, 9}) + pass({7, 7}, {4, 6}));
  check_figures({General, {Min, Half, Half}, {sliced_region(6)}},
                BothFigures{24 + 30, 33 + 28} + pass({10, 12}, {9, 6}) + pass({7, 7}, {5, 6}));
}

TEST_CASE("Strided vertices take the assembly's bundles", "[reduction]") {
  using Row = std::pair<ReduceParameters, BothFigures>;
  const auto [parameters, block] = GENERATE(values<Row>({{{Add, Float, Float}, {6, 8}},
                                                         {{Add, Half, Half}, {9, 11}},
                                                         {{Add, Half, Float}, {8, 10}},
                                                         {{Max, Float, Float}, {6, 7}},
                                                         {{Min, Half, Half}, {10, 11}}}));
  const Count width = 3 * lanes_of(parameters.input);
  RegularPartials rows{.outer = 20, .stride = 16};
  check_figures({Strided, parameters, {{.width = width, .partials = rows}}},
                BothFigures{10, 16} + (block + BothFigures{2 + 20, 2 + 20}) * 3);
  rows.groups = 4;
  rows.outer_stride = 400;
  check_figures({StridedOuter, parameters, {{.width = width, .partials = rows}}},
                BothFigures{11, 17} + (block + BothFigures{8 + 80, 8 + 80}) * 3);
}

TEST_CASE("Continuous vertices take their bundles, estimated one output short", "[reduction]") {
  using Row = std::pair<ReduceParameters, Count>;
  const auto [parameters, per_output] = GENERATE(values<Row>({{{Add, Float, Float}, 12},
                                                              {{Add, Half, Half}, 21},
                                                              {{Add, Half, Float}, 18},
                                                              {{Max, Float, Float}, 11},
                                                              {{Max, Half, Half}, 22}}));
  const Count loop = 40 / lanes_of(parameters.input);
  check_figures({Continuous, parameters, {{.width = 5, .inner = 40}}},
                {6 + 5 * (per_output + loop), 17 + 4 * (12 + loop)});
  check_figures({Continuous, parameters, {{.width = 1, .inner = 40}}}, {6 + per_output + loop, 17});
}

TEST_CASE("An odd run of floats pays for its tail, and the next for its head", "[reduction]") {
  check_figures({Continuous, {Add, Float, Float}, {{.width = 2, .inner = 41}}},
                {6 + 2 * (12 + 20 + 2), 17 + 12 + 21});
}

TEST_CASE("The single-input vertex takes two bundles per four floats", "[reduction]") {
  check_figures({SingleInput, {Add, Float, Float}, {{.width = 1, .inner = 43}}},
                {17 + 20 + 3, 17 + 20 + 3});
}

TEST_CASE("Vertices without assembly are priced by the vendor's guesses", "[reduction]") {
  const auto estimate_of = [](Specialisation kind, ReduceParameters parameters,
                              const ReductionRegion& region) {
    return estimate_vertex({kind, parameters, {region}}, TilePrices(gc200_with(1).tile));
  };
  const Count general = 31 + 8 + 3 * 22;
  check_figures({General, {And, Bool, Bool}, {sliced_region(2)}},
                {general + 30 * Count{25}, general + 30 * Count{25}});
  CHECK(estimate_of(General, {LogAdd, Float, Float}, sliced_region(2)) == general + 1080);
  const ReductionRegion rows{.width = 4, .partials = RegularPartials{.outer = 10, .stride = 4}};
  CHECK(estimate_of(Strided, {LogAdd, Float, Float}, rows) == 16 + 2 * (8 + 2 + 230));
  CHECK(estimate_of(Strided, {LogAdd, Half, Half}, rows) == 16 + 11 + 2 + 130);
  CHECK(estimate_of(Continuous, {LogAdd, Float, Float}, {.width = 2, .inner = 9}) == 17 + 12 + 180);
}

TEST_CASE("A vertex's state follows its kind", "[reduction]") {
  const auto state_of = [](const ReductionTask& task) {
    return make_vertex(task)->state_bytes().count();
  };
  const RegularPartials groups{.outer = 2, .stride = 2, .groups = 2, .outer_stride = 8};
  CHECK(state_of({Continuous, {}, {{.width = 1}}}) == 12);
  CHECK(state_of({Continuous, {.scale = VariableId{}}, {{.width = 1}}}) == 16);
  CHECK(state_of({Strided, {}, {{.width = 2}}}) == 18);
  CHECK(state_of({StridedOuter, {}, {{.width = 2, .partials = groups}}}) == 22);
  CHECK(state_of({General, {}, {sliced_region(2)}}) == 20 + 6 + 3 * 4);
}

}  // namespace tilesim::compiler::reduction
