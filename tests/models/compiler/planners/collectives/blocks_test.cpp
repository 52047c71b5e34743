#include "models/compiler/planners/collectives/blocks.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("A square matrix falls into square blocks", "[collectives]") {
  const std::vector<Box> blocks = collectives::square_blocks({{64, 64}}, 16);
  REQUIRE(blocks.size() == 16);
  CHECK(blocks.front() == Box{{0, 16}, {0, 16}});
  CHECK(blocks.back() == Box{{48, 64}, {48, 64}});
}

TEST_CASE("Blocks cover a tensor of any shape, and are never too many", "[collectives]") {
  const Shape shape = GENERATE(values<Shape>({{1, 1}, {7, 1000}, {1000, 3}, {33, 17, 3, 3}}));
  const Count most = GENERATE(1, 5, 1472);
  const std::vector<Box> blocks = collectives::square_blocks({shape}, most);
  Count covered = 0;
  for (const Box& block : blocks) {
    covered += volume(block);
  }
  CHECK(covered == element_count(shape));
  CHECK(std::ssize(blocks) <= most);
}

}  // namespace tilesim
