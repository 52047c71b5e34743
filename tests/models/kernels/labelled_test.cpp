#include "models/kernels/labelled.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("Blocks that share a piece of the scores each update only their own rows", "[kernels]") {
  const Piece three_by_two{.box = {{0, 3}, {0, 2}}, .strides = {{2}, {1}}};
  const std::unique_ptr<Vertex> vertex =
      make_vertex(LabelledTask{.action = AtLabel::SubtractOne,
                               .type = ElementType::Float,
                               .blocks = {{.piece = three_by_two, .rows = {0, 1}},
                                          {.piece = three_by_two, .rows = {1, 3}}}});
  Counts offsets;
  Counts sizes;
  vertex->for_each_operand([&](const Region& region, Access access) {
    if (access == Access::Update) {
      offsets.push_back(region.offset);
      sizes.push_back(region.elements());
    }
  });
  CHECK(offsets == Counts{0, 2});
  CHECK(sizes == Counts{2, 4});
}

}  // namespace tilesim
