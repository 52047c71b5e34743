#include "models/tensor/box_index.hpp"
#include "tests/support/layouts.hpp"

namespace tilesim {
namespace {

Counts buffer_sizes(const Layout& layout) {
  Counts sizes;
  for (const Buffer& buffer : layout.buffers) {
    sizes.push_back(buffer.elements);
  }
  return sizes;
}

}  // namespace

TEST_CASE("A linear layout deals 8-byte grains, at least 128 bytes a tile", "[tensor]") {
  CHECK(buffer_sizes(linear_layout({{10}, ElementType::Float}, {tile(0), 8})) == Counts{10});
  CHECK(buffer_sizes(linear_layout({{256}, ElementType::Half}, {tile(0), 8})) == Counts(4, 64));
  CHECK(buffer_sizes(linear_layout({{1009}, ElementType::Float}, {tile(0), 4})) ==
        Counts{252, 252, 252, 253});
}

TEST_CASE("An even layout is row-major over its tiles", "[tensor]") {
  FOR_SEEDS(dice, 100);
  const Layout layout = even_layout(random_shape(dice, 4, 6), {tile(3), dice.between(1, 9)});
  std::vector<Address> in_order;
  for (Count buffer = 0; buffer < std::ssize(layout.buffers); ++buffer) {
    for (Count offset = 0; offset < layout.buffers[buffer].elements; ++offset) {
      in_order.emplace_back(buffer, offset);
    }
  }
  CHECK(addresses_of(layout) == in_order);
}

TEST_CASE("The pieces of a layout follow its tiles, not its elements", "[tensor]") {
  const Layout layout = linear_layout({{1 << 20, 1 << 20}, ElementType::Half}, {tile(0), 1472});
  CHECK(layout.pieces.size() <= 3 * 1472);
}

TEST_CASE("The box index finds what testing every box finds", "[tensor]") {
  FOR_SEEDS(dice, 30);
  const auto random_box = [&] {
    Box box;
    for (Count axis = 0; axis < 3; ++axis) {
      const Count begin = dice.between(0, 30);
      box.push_back({begin, begin + dice.between(1, 12)});
    }
    return box;
  };
  std::vector<Box> boxes(dice.between(0, 200));
  std::ranges::generate(boxes, random_box);
  const Box query = random_box();
  Counts meeting;
  for (Count i = 0; i < std::ssize(boxes); ++i) {
    if (intersects(boxes[i], query)) {
      meeting.push_back(i);
    }
  }
  Counts found;
  BoxIndex(boxes, std::identity{}).find(query, found);
  std::ranges::sort(found);
  CHECK(found == meeting);
}

}  // namespace tilesim
