#include "models/kernels/pointwise.hpp"

#include "models/hardware/barrel.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

Count clocks_in_place(PointwiseFunction function, PointwiseLoops loops) {
  using enum ElementType;
  std::vector<Launch> launches(1);
  launches.front().vertex = make_vertex(
      PointwiseTask{{function, {Half, Half, Half}, {}, true}, {{.loops = std::move(loops)}}});
  return compute_set_cycles(launches, gc200_with(1).tile).count();
}

}  // namespace

TEST_CASE("A bias of 16 channels over 150 positions takes 979 clocks", "[kernels]") {
  CHECK(clocks_in_place(PointwiseFunction::Add, {{150, {16, 16, 0}}, {16, {1, 1, 1}}}) == 979);
}

TEST_CASE("ReLU in place takes two worker cycles a vector", "[kernels]") {
  const auto with_vectors = [](Count each) {
    return clocks_in_place(PointwiseFunction::Relu, {{each * 6 * 4, {1, 1}}});
  };
  CHECK(with_vectors(101) - with_vectors(1) == 100 * 2 * 6);
}

}  // namespace tilesim
