#pragma once

#include "models/tensor/layout.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

/// A buffer, and an offset in it.
using Address = std::pair<Count, Count>;

/// The plain twin of a layout: each element's address, in row-major order. Throws unless every
/// element has exactly one, inside its buffer.
std::vector<Address> addresses_of(const Layout& layout);

/// The index along each axis of the element at a row-major position.
Counts coordinates_of(Count position, const Shape& shape);
Count position_of(const Counts& coordinates, const Shape& shape);

Shape random_shape(Dice& dice, Count most_rank, Count most_size);

/// Boxes on random tiles, with their axes in any order, some blocked, and some padding.
Layout random_layout(Dice& dice, const Shape& shape, Count tiles);

}  // namespace tilesim
