#include <map>

#include "models/tensor/views.hpp"
#include "tests/support/layouts.hpp"

namespace tilesim {

TEST_CASE("A window's taps are the elements under it, and pads have no place", "[tensor]") {
  FOR_SEEDS(dice, 200);
  const Shape shape{dice.between(1, 9), dice.between(1, 12), dice.between(1, 4)};
  const Layout layout = random_layout(dice, shape, 4);
  const Count axis = dice.between(0, 2);
  const WindowSteps steps{dice.between(1, 6), dice.between(1, 5), dice.between(1, 3),
                          dice.between(1, 3), -dice.between(0, 3)};
  const Layout view = windowed(layout, static_cast<std::size_t>(axis), steps);

  const std::vector<Address> held = addresses_of(layout);
  std::multimap<Counts, Address> wanted;
  std::multimap<Counts, Address> found;
  for (Count i = 0; i < element_count(view.shape); ++i) {
    const Counts at = coordinates_of(i, view.shape);
    Counts source = at;
    source[axis] = steps.first + at[axis] * steps.stride + at[axis + 1] * steps.dilation;
    source.erase(source.begin() + axis + 1);
    if (source[axis] >= 0 && source[axis] < shape[axis]) {
      wanted.emplace(at, held[position_of(source, shape)]);
    }
    Box element;
    for (const Count coordinate : at) {
      element.push_back({coordinate, coordinate + 1});
    }
    for (const Piece& piece : view.pieces) {
      if (intersection(piece.box, element) == element) {
        found.emplace(at, Address(piece.buffer, piece.offset_of(element)));
      }
    }
  }
  CHECK(view.buffers == layout.buffers);
  CHECK(found == wanted);
}

}  // namespace tilesim
