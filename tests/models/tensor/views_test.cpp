#include "models/tensor/views.hpp"

#include "tests/support/layouts.hpp"

namespace tilesim {
namespace {

/// `source_of` leads from an element of the view to the one of the layout that it should be.
template <class SourceOf>
void check_view(const Layout& layout, const Layout& view, const SourceOf& source_of) {
  const std::vector<Address> held = addresses_of(layout);
  std::vector<Address> wanted;
  for (Count i = 0; i < element_count(view.shape); ++i) {
    wanted.push_back(held[position_of(source_of(coordinates_of(i, view.shape)), layout.shape)]);
  }
  CHECK(view.buffers == layout.buffers);
  CHECK(addresses_of(view) == wanted);
}

Shape regrouped(Dice& dice, Count elements) {
  Shape shape;
  while (elements > 1) {
    const Count size = dice.between(1, elements);
    if (elements % size == 0) {
      shape.push_back(size);
      elements /= size;
    }
  }
  return shape;
}

}  // namespace

TEST_CASE("Unfolding is a reshape and a transpose, without the axes of size 1", "[tensor]") {
  FOR_SEEDS(dice, 60);
  const Layout layout = random_layout(dice, random_shape(dice, 3, 8), 4);
  Shape shape = regrouped(dice, element_count(layout.shape));
  shape.insert(shape.begin() + dice.between(0, std::ssize(shape)), 1);
  const Counts order = dice.permutation(std::ssize(shape));
  const Layout plain = transposed(reshaped(layout, shape), order);
  const Layout view = unfolded(layout, shape, order);
  CHECK(view.shape == squeezed(plain.shape));
  CHECK(addresses_of(view) == addresses_of(plain));
}

TEST_CASE("Transposing, slicing and broadcasting move no element", "[tensor]") {
  FOR_SEEDS(dice, 150);
  const Layout layout = random_layout(dice, random_shape(dice, 3, 12), 4);
  const Count rank = std::ssize(layout.shape);

  const Counts order = dice.permutation(rank);
  check_view(layout, transposed(layout, order), [&](const Counts& at) {
    Counts source(rank);
    for (Count axis = 0; axis < rank; ++axis) {
      source[order[axis]] = at[axis];
    }
    return source;
  });

  const Count axis = dice.between(0, rank - 1);
  const Count begin = dice.between(0, layout.shape[axis] - 1);
  const Interval side{begin, dice.between(begin + 1, layout.shape[axis])};
  check_view(layout, sliced(layout, axis, side), [&](Counts at) {
    at[axis] += begin;
    return at;
  });

  Shape wide{2};
  for (const Count size : layout.shape) {
    wide.push_back(size == 1 ? 3 : size);
  }
  check_view(layout, broadcast(layout, wide), [&](Counts at) {
    at.erase(at.begin());
    std::ranges::transform(at, layout.shape, at.begin(), std::modulus{});
    return at;
  });
}

TEST_CASE("A reshape keeps the row-major order", "[tensor]") {
  FOR_SEEDS(dice, 500);
  const Layout layout = random_layout(dice, random_shape(dice, 3, 12), 4);
  const Layout view = reshaped(layout, regrouped(dice, element_count(layout.shape)));
  CHECK(addresses_of(view) == addresses_of(layout));
}

TEST_CASE("A concatenation has each part's buffers in turn", "[tensor]") {
  const Layout left = row_major({2, 1}, tile(5));
  const Layout right = row_major({2, 2}, tile(7));
  const Layout both = concatenated(std::array{&left, &right}, 1);
  CHECK(both.buffers == std::vector<Buffer>{{tile(5), 2}, {tile(7), 4}});
  CHECK(addresses_of(both) == std::vector<Address>{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {1, 2}, {1, 3}});
}

}  // namespace tilesim
