#include "tests/support/layouts.hpp"

#include "models/core/errors.hpp"

namespace tilesim {
namespace {

Piece random_piece(Dice& dice, const Box& box, Count buffer, Count& next_offset) {
  Piece piece{box, buffer, next_offset + dice.among<Count>({0, 0, 1, 4}),
              PerAxis<Stride>(box.size())};
  Count distance = 1;
  for (const Count axis : dice.permutation(std::ssize(box))) {
    const Count size = box[axis].size();
    const Count block = dice.between(2, 4);
    const bool blocked = size > block && size % block == 0;
    piece.strides[axis] = {distance, blocked ? block : 0};
    distance *= blocked ? block : size + (dice.one_in(4) ? 1 : 0);
  }
  for (const Count axis : dice.permutation(std::ssize(box))) {
    if (Stride& stride = piece.strides[axis]; stride.blocked()) {
      stride.block_step = distance;
      distance *= box[axis].size() / stride.block;
    }
  }
  next_offset = piece.offset + distance;
  return piece;
}

std::vector<Box> random_boxes(Dice& dice, const Shape& shape) {
  std::vector<Box> boxes{whole_box(shape)};
  for (Count cuts = shape.empty() ? 0 : dice.between(0, 8); cuts > 0; --cuts) {
    Box& box = boxes[dice.between(0, std::ssize(boxes) - 1)];
    const Count axis = dice.between(0, std::ssize(shape) - 1);
    if (box[axis].size() > 1) {
      Box rest = box;
      rest[axis].begin = box[axis].end = dice.between(box[axis].begin + 1, box[axis].end - 1);
      boxes.push_back(rest);
    }
  }
  return boxes;
}

}  // namespace

Counts coordinates_of(Count position, const Shape& shape) {
  Counts coordinates(shape.size());
  for (Count axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return coordinates;
}

Count position_of(const Counts& coordinates, const Shape& shape) {
  Count position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + coordinates[axis];
  }
  return position;
}

std::vector<Address> addresses_of(const Layout& layout) {
  const Address none{-1, -1};
  std::vector<Address> addresses(element_count(layout.shape), none);
  for (const Piece& piece : layout.pieces) {
    Shape sides;
    for (const Interval side : piece.box) {
      sides.push_back(side.size());
    }
    for (Count i = 0; i < element_count(sides); ++i) {
      Counts at = coordinates_of(i, sides);
      Count offset = piece.offset;
      for (std::size_t axis = 0; axis < at.size(); ++axis) {
        const auto [step, block, block_step] = piece.strides[axis];
        offset +=
            block == 0 ? at[axis] * step : at[axis] / block * block_step + at[axis] % block * step;
        at[axis] += piece.box[axis].begin;
      }
      Address& address = addresses.at(position_of(at, layout.shape));
      ensure(address == none, "two pieces hold one element");
      ensure(offset >= 0 && offset < layout.buffers.at(piece.buffer).elements, "out of bounds");
      address = {piece.buffer, offset};
    }
  }
  ensure(std::ranges::count(addresses, none) == 0, "no piece holds an element");
  return addresses;
}

Shape random_shape(Dice& dice, Count most_rank, Count most_size) {
  Shape shape(dice.between(1, most_rank));
  for (Count& size : shape) {
    size = dice.between(1, most_size);
  }
  return shape;
}

Layout random_layout(Dice& dice, const Shape& shape, Count tiles) {
  Layout layout{shape, {}, {}};
  for (const Box& box : random_boxes(dice, shape)) {
    if (layout.buffers.empty() || !dice.one_in(3)) {
      layout.buffers.push_back({tile(dice.between(0, tiles - 1)), 0});
    }
    layout.pieces.push_back(
        random_piece(dice, box, std::ssize(layout.buffers) - 1, layout.buffers.back().elements));
  }
  return layout;
}

}  // namespace tilesim
