#include "models/compiler/planners/collectives/blocks.hpp"

namespace tilesim::compiler::collectives {

std::vector<Box> square_blocks(const TensorType& type, Count most) {
  const Count rows = type.shape[0];
  const Count columns = type.shape[1];
  const Count per_column = type.elements() / rows / columns;
  const Count grain = elements_per_vector(type.element);
  // A block costs its elements, and a vector for each row and column that it cuts.
  std::array<Count, 3> best{INT64_MAX};  // Its cost, height and width.
  for (Count across = 1; across <= std::min(most, ceil_div(columns, grain)); ++across) {
    const Count height = ceil_div(rows, most / across);
    const Count width = round_up(ceil_div(columns, across), grain);
    const Count length = width * per_column;
    best = std::min(best, {height * length + grain * (height + length), height, width});
  }
  const auto [cost, height, width] = best;
  std::vector<Box> blocks;
  for (Count row = 0; row < rows; row += height) {
    for (Count column = 0; column < columns; column += width) {
      Box& block = blocks.emplace_back(whole_box(type.shape));
      block[0] = {row, std::min(row + height, rows)};
      block[1] = {column, std::min(column + width, columns)};
    }
  }
  return blocks;
}

Layout layout_in_blocks(const Shape& shape, const Table& table, Count shard_rows,
                        std::span<const Count> positions, Count widths_per_buffer) {
  Layout layout{shape, {}, {}};
  const Piece whole = row_major(shape).pieces.front();
  for (Count tile = 0; tile < table.tiles.size; ++tile) {
    layout.buffers.push_back({table.tiles.at(tile), widths_per_buffer * table.widths[tile]});
    for (Count shard = 0; shard < std::ssize(positions); ++shard) {
      Piece piece = whole;
      piece.buffer = tile;
      piece.box = table.blocks[tile];
      const Count first = shard * shard_rows;
      piece.box[0] = {first + piece.box[0].begin, std::min(first + piece.box[0].end, shape[0])};
      if (piece.box[0].begin < piece.box[0].end) {
        layout.pieces.push_back(compacted(piece, positions[shard] * table.widths[tile]));
      }
    }
  }
  return layout;
}

}  // namespace tilesim::compiler::collectives
