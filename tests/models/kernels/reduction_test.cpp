#include "models/kernels/reduction.hpp"

#include "models/kernels/strided_reduction.hpp"
#include "models/tensor/layout.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

/// Runs one float sum on x[n] = n + `first`. The region's variables are 0 (x) and 1 (the output).
Numbers sum_on_tile(Specialisation kind, ReductionRegion region, double first = 0) {
  Rig rig(gc200_with(1));
  Array x({{40}, ElementType::Float});
  for (Count i = 0; i < x.size(); ++i) {
    x.set(i, first + static_cast<double>(i));
  }
  rig.input(row_major({40}), x);
  const Tensor output = rig.tensor(row_major({region.width}), ElementType::Float);
  region.output = output.variables.front();
  rig.launch(0, make_vertex(ReductionTask{kind, {}, {region}}));
  return rig.run({output}).front();
}

constexpr RegularPartials example{
    .offset = 2, .outer = 2, .stride = 6, .groups = 2, .outer_stride = 20};

}  // namespace

TEST_CASE("Regular partials follow their factors and strides", "[kernels]") {
  const ReductionRegion region{.width = 2, .partials = example};
  CHECK(sum_on_tile(Specialisation::StridedOuter, region) == Numbers{60, 64});
  CHECK(sum_on_tile(Specialisation::General, region) == Numbers{60, 64});
  CHECK(sum_on_tile(Specialisation::ScalarRegions, {.width = 2, .inner = 2, .partials = example})
            .back() == 4 + 5 + 10 + 11 + 24 + 25 + 30 + 31);
}

TEST_CASE("Regular partials convert to slices", "[kernels]") {
  const auto intervals = [](const ReductionRegion& region) {
    std::vector<Interval> found;
    for (const Slices& run : region.slices()) {
      for (Count i = 0; i < run.count; ++i) {
        found.push_back({run.offset + i * run.stride, run.offset + i * run.stride + run.length});
      }
    }
    return found;
  };
  CHECK(intervals({.width = 2, .partials = example}) ==
        std::vector<Interval>{{2, 4}, {8, 10}, {22, 24}, {28, 30}});
  CHECK(intervals({.width = 6, .partials = example}) == std::vector<Interval>{{2, 14}, {22, 34}});
}

TEST_CASE("Strided vertices have three fields, or five with groups", "[kernels]") {
  CHECK(encode_strided(example, 2, ElementType::Float) == StridedFields{0, 1, 3, 1, 7});
  CHECK(encode_strided({.outer = 10, .stride = 24}, 4, ElementType::Half) ==
        StridedFields{0, 9, 6});
  CHECK_FALSE(encode_strided(example, 2, ElementType::Half));
  CHECK(encode_strided({.outer = 65'536, .stride = 2}, 2, ElementType::Float));
  CHECK_FALSE(encode_strided({.outer = 65'537, .stride = 2}, 2, ElementType::Float));
}

TEST_CASE("Case 14: slices wrap round the outputs", "[kernels]") {
  const auto sum_of = [](const IrregularPartials& slices) {
    return sum_on_tile(Specialisation::General, {.width = 2, .partials = slices}, 1);
  };
  CHECK(sum_of({{.offset = 0, .length = 4}, {.offset = 4, .length = 2}}) == Numbers{9, 12});
  CHECK_THROWS_AS(sum_of({{.offset = 0, .length = 3}}), InternalError);
}

TEST_CASE("Continuous and single-input vertices sum runs", "[kernels]") {
  CHECK(sum_on_tile(Specialisation::Continuous, {.width = 3, .inner = 3}) == Numbers{3, 12, 21});
  CHECK(sum_on_tile(Specialisation::SingleInput, {.width = 1, .inner = 7}) == Numbers{21});
}

}  // namespace tilesim
