#include "models/kernels/copy.hpp"

#include "models/hardware/barrel.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

Count clocks_of_copy(ElementType type, const Region& from) {
  std::vector<Launch> launches(1);
  const Copy copy{from, {VariableId{1}, 0, from.elements()}};
  launches.front().vertex = std::make_unique<CopyVertex>(type, std::vector{copy});
  return compute_set_cycles(launches, gc200_with(1).tile).count();
}

}  // namespace

TEST_CASE("An aligned copy takes the C600's 288 cycles, and 8 bytes a cycle", "[kernels]") {
  CHECK(clocks_of_copy(ElementType::Float, {{}, 0, 12'000}) == 288 + 6000);
}

TEST_CASE("A transposition goes in strips of a vector's rows", "[kernels]") {
  const Region columns = Region::strided({}, 0, {{96, 1}, {96, 96}});
  CHECK(clocks_of_copy(ElementType::Half, columns) == 288 + 12 + 24 * (7 + 96));
  CHECK(clocks_of_copy(ElementType::Float, columns) == 288 + 12 + 48 * (3 + 144));
}

TEST_CASE("A copy in small pieces takes about what PopLibs fitted to Poplar's", "[kernels]") {
  const auto [halves, clocks_a_byte] = GENERATE(table<Count, double>({{4, 0.44}, {2, 3.1}}));
  const Count clocks = clocks_of_copy(ElementType::Half, {{}, 0, halves, {{6000 / halves, 16}}});
  CHECK(static_cast<double>(clocks - 288) / 12'000 == Approx(clocks_a_byte).epsilon(0.15));
}

TEST_CASE("An element that repeats is stored as quickly as a run is copied", "[kernels]") {
  CHECK(clocks_of_copy(ElementType::Half, Region::strided({}, 1, {{6000, 0}})) == 288 + 1500);
}

TEST_CASE("Misaligned and scattered copies are slower", "[kernels]") {
  const Count aligned = clocks_of_copy(ElementType::Half, {{}, 0, 6000});
  const Count shifted = clocks_of_copy(ElementType::Half, {{}, 1, 6000});
  CHECK(aligned < shifted);
  CHECK(shifted < clocks_of_copy(ElementType::Half, Region::strided({}, 0, {{6000, 2}})));
}

}  // namespace tilesim
