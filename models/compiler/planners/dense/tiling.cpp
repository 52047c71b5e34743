#include "models/compiler/planners/dense/tiling.hpp"

#include "models/compiler/planners/partial_sums/plan.hpp"

namespace tilesim::compiler::dense {

Split Tiling::position_of(Count tile) const {
  const Split& parts = m_choice.parallel;
  const Count row = tile / (parts.columns * parts.depth);
  return {row / parts.rows, row % parts.rows, tile / parts.columns % parts.depth,
          tile % parts.columns};
}

TileId Tiling::tile_at(const Split& position) const {
  const Split& parts = m_choice.parallel;
  const Count row = position.groups * parts.rows + position.rows;
  return m_tiles.at((row * parts.depth + position.depth) * parts.columns + position.columns);
}

Brick Tiling::whole_round(Count round) const {
  const auto share = [&](Count grains, Count grain, Count rounds) {
    return part_of({0, grains * grain}, grain, rounds, round % rounds);
  };
  return {{0, m_grains.groups},
          {0, m_extents.rows},
          share(m_grains.depth, m_choice.kernel.k_grain, m_choice.serial_depth),
          share(m_grains.columns, m_choice.kernel.column_grain, m_choice.serial_columns)};
}

Brick Tiling::brick_at(const Split& position, Count round) const {
  const Brick whole = whole_round(round);
  const Split& parts = m_choice.parallel;
  const Interval rows = part_of({0, m_grains.rows * m_choice.row_grain}, m_choice.row_grain,
                                parts.rows, position.rows);
  return {part_of(whole.groups, 1, parts.groups, position.groups), intersection(rows, whole.rows),
          part_of(whole.depth, m_choice.kernel.k_grain, parts.depth, position.depth),
          part_of(whole.columns, m_choice.kernel.column_grain, parts.columns, position.columns)};
}

void Tiling::add_part(Operand& operand, const Piece& whole, std::vector<TileId> users,
                      bool is_b) const {
  const kernels::ProductKernel& kernel = m_choice.kernel;
  // Each tile's part has as many rows as a vector has elements, or a multiple of that. It can then
  // be transposed in whole vectors.
  const Count grain = kernel.k_grain * lanes_of(kernel.input);
  operand.slices.back().push_back(add_operand_slice(operand.layout, whole, std::move(users),
                                                    kernel.input, grain,
                                                    is_b ? Holders::Last : Holders::First));
}

Operand Tiling::streamed() const {
  const Count grain = m_choice.kernel.k_grain;
  Operand operand{{{m_extents.groups, m_extents.rows, m_extents.depth}, {}, {}}, {}};
  operand.layout.pieces.reserve(m_choice.tiles());
  for (Count round = 0; round < m_choice.serial_depth; ++round) {
    operand.slices.emplace_back();
    for (Count tile = 0; tile < m_choice.tiles(); tile += m_choice.parallel.columns) {
      Split position = position_of(tile);
      const auto [groups, rows, depth, columns] = brick_at(position, round);
      const Piece whole{{groups, rows, depth},
                        0,
                        0,
                        {{rows.size() * depth.size()},
                         {grain},
                         Stride::in_blocks(1, grain, rows.size() * grain, depth)}};
      std::vector<TileId> users;
      for (; position.columns < m_choice.parallel.columns; ++position.columns) {
        users.push_back(tile_at(position));
      }
      add_part(operand, whole, std::move(users), m_choice.swapped);
    }
  }
  return operand;
}

Operand Tiling::held() const {
  const Count grain = m_choice.kernel.k_grain;
  const Count width = m_choice.kernel.column_grain;
  Operand operand{{{m_extents.groups, m_extents.columns, m_extents.depth}, {}, {}}, {}};
  operand.layout.pieces.reserve(m_choice.tiles());
  for (Count round = 0; round < m_choice.rounds(); ++round) {
    operand.slices.emplace_back();
    for (Count tile = 0; tile < m_choice.tiles(); ++tile) {
      Split position = position_of(tile);
      if (position.rows > 0) {
        continue;
      }
      const auto [groups, rows, depth, columns] = brick_at(position, round);
      const Piece whole{
          {groups, columns, depth},
          0,
          0,
          {{columns.size() * depth.size()},
           Stride::in_blocks(grain, width, width * depth.size(), columns),
           width == 1 ? Stride{1} : Stride::in_blocks(1, grain, width * grain, depth)}};
      std::vector<TileId> users;
      for (; position.rows < m_choice.parallel.rows; ++position.rows) {
        users.push_back(tile_at(position));
      }
      add_part(operand, whole, std::move(users), !m_choice.swapped);
    }
  }
  return operand;
}

/// One tile's piece of the partials. Columns are counted from the round's first.
Piece Tiling::partials_piece(const Split& position, Count round) const {
  const Count width = m_choice.kernel.column_grain;
  const Count first = whole_round(round).columns.begin;
  const auto [groups, rows, depth, columns] = brick_at(position, round);
  return {{groups, rows, {columns.begin - first, columns.end - first}},
          0,
          0,
          {{rows.size() * columns.size()},
           {width},
           Stride::in_blocks(1, width, rows.size() * width, columns)}};
}

Layout Tiling::sums(Count round, std::vector<Slice>& slices) const {
  const Count grain = partial_sums::grain_for(m_choice.kernel.column_grain);
  Layout layout{{m_extents.groups, m_extents.rows, whole_round(round).columns.size()}, {}, {}};
  layout.pieces.reserve(m_choice.tiles());
  for (Count tile = 0; tile < m_choice.tiles(); ++tile) {
    Split position = position_of(tile);
    if (position.depth > 0) {
      continue;
    }
    const Piece whole = partials_piece(position, round);
    std::vector<TileId> holders;
    for (; position.depth < m_choice.parallel.depth; ++position.depth) {
      holders.push_back(tile_at(position));
    }
    slices.push_back(add_slice(layout, whole, std::move(holders), grain));
  }
  return layout;
}

}  // namespace tilesim::compiler::dense
