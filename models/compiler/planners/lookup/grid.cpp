#include "models/compiler/planners/lookup/grid.hpp"

#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/planners/cut_into.hpp"
#include "models/compiler/planners/search_helpers.hpp"

namespace tilesim::compiler::lookup {
namespace {

/// The numbers of parts to try for an axis, from 1 to as many as are possible. To keep the search
/// short, each is about a quarter more than the last.
std::vector<Count> splits_to_try(Count extent, Count most) {
  constexpr Count growth_divisor = 4;
  std::vector<Count> splits;
  const Count last = std::min(extent, most);
  for (Count split = 1; split < last; split += ceil_div(split, growth_divisor)) {
    splits.push_back(split);
  }
  splits.push_back(last);
  return splits;
}

/// Splits the table's columns into `parts`. The outer axis is split first, since that leaves the
/// longest runs. The inner one is split in whole vectors.
Part with_columns_split(const Problem& problem, Count parts) {
  const Count outer_parts = std::min(parts, problem.outer);
  const Count inner =
      round_up(ceil_div(problem.inner, parts / outer_parts), elements_per_vector(problem.type));
  return {.outer = ceil_div(problem.outer, outer_parts), .inner = std::min(inner, problem.inner)};
}

/// The bytes of the table that a tile may hold: a little more than an even share, or a small part
/// of its memory if that is more.
Bytes table_allowance(const Problem& problem, const PlanTarget& target) {
  constexpr Count percent_of_even_share = 125;
  constexpr Count small_shares_in_memory = 64;
  const Bytes table = bytes_of(problem.type, problem.outer * problem.rows * problem.inner);
  return Bytes(std::max(scaled(table.count(), percent_of_even_share, 100 * target.tiles.size),
                        target.machine.tile.memory.count() / small_shares_in_memory));
}

/// The bytes by which a part exceeds its allowances for the table and for temporaries.
Bytes excess_of(const Problem& problem, const Part& part, Bytes temporaries,
                const PlanTarget& target) {
  const Bytes table = bytes_of(problem.type, part.table_elements());
  const Bytes temporaries_allowed =
      bytes_allowed(usual_memory_proportion, target.machine.tile.memory);
  return std::max(table - table_allowance(problem, target), Bytes(0)) +
         std::max(temporaries - temporaries_allowed, Bytes(0));
}

}  // namespace

Problem Problem::of(const TensorTypes& inputs, Count axis) {
  const TensorType& table = inputs.front();
  const Count inner = row_major_strides(table.shape)[axis];
  return {table.element,
          inputs[indices_input].element,
          table.elements() / table.shape[axis] / inner,
          table.shape[axis],
          inner,
          inputs[indices_input].elements()};
}

std::vector<Cell> cells_of(const Problem& problem, const Part& part, TileSet tiles) {
  std::vector<Cell> cells;
  for (const Interval outer : cut_into(problem.outer, part.outer)) {
    for (const Interval lookups : cut_into(problem.lookups, part.lookups)) {
      for (const Interval inner : cut_into(problem.inner, part.inner)) {
        for (const Interval rows : cut_into(problem.rows, part.rows)) {
          cells.push_back({tiles.at(std::ssize(cells)), outer, rows, inner, lookups});
        }
      }
    }
  }
  return cells;
}

void add_row_major(Layout& layout, TileId tile, const Box& box) {
  Piece piece{box, std::ssize(layout.buffers), 0, PerAxis<Stride>(box.size())};
  Count step = 1;
  for (std::size_t axis = box.size(); axis-- > 0;) {
    piece.strides[axis].step = step;
    step *= box[axis].size();
  }
  layout.buffers.push_back({tile, volume(box)});
  layout.pieces.push_back(std::move(piece));
}

Layout table_layout(const Problem& problem, std::span<const Cell> cells) {
  Layout layout{{problem.outer, problem.rows, problem.inner}, {}, {}};
  for (const Cell& cell : cells) {
    add_row_major(layout, cell.tile, {cell.outer, cell.rows, cell.inner});
  }
  return layout;
}

Part best_part(const Problem& problem, const PlanTarget& target, bool may_split_lookups,
               const std::function<Estimate(const Part&)>& price) {
  std::optional<std::pair<Bytes, Cycles>> least;
  Part best;
  const Count columns = problem.outer * ceil_div(problem.inner, elements_per_vector(problem.type));
  for (const Count column_parts : splits_to_try(columns, target.tiles.size)) {
    Part part = with_columns_split(problem, column_parts);
    const Count tiles_left = target.tiles.size / (ceil_div(problem.outer, part.outer) *
                                                  ceil_div(problem.inner, part.inner));
    for (const Count row_parts : splits_to_try(problem.rows, tiles_left)) {
      part.rows = ceil_div(problem.rows, row_parts);
      for (const Count lookup_parts :
           splits_to_try(may_split_lookups ? problem.lookups : 1, tiles_left / row_parts)) {
        part.lookups = ceil_div(problem.lookups, lookup_parts);
        const Estimate estimate = price(part);
        const std::pair rank(excess_of(problem, part, estimate.temp_bytes, target),
                             estimate.cycles.total());
        if (!least || rank < *least) {
          least = rank;
          best = part;
        }
      }
    }
  }
  return best;
}

std::shared_ptr<const std::vector<Count>> shared_indices(const std::vector<Count>& expected) {
  return expected.empty() ? nullptr : std::make_shared<const std::vector<Count>>(expected);
}

}  // namespace tilesim::compiler::lookup
