#include "models/compiler/planners/reduction/columns.hpp"

#include <numeric>
#include <set>

#include "models/compiler/ops/views.hpp"
#include "models/tensor/overlap.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::reduction {
namespace {

Piece without_reduced_axes(const Piece& piece, const Contract& contract) {
  Piece projected;
  for (Count axis = 0; axis < std::ssize(piece.box); ++axis) {
    if (!contract.reduces(axis)) {
      projected.box.push_back(piece.box[axis]);
      projected.strides.push_back(piece.strides[axis]);
    }
  }
  return projected;
}

/// Numbers the columns piece by piece. Empty if two pieces have only some of their columns in
/// common.
std::optional<Layout> order_by_boxes(const Layout& input, const Contract& contract) {
  const Count columns = contract.columns();
  Layout order{contract.output_shape(), {{TileId{}, columns}}, {}};
  std::set<Box> seen;
  Count numbered = 0;
  for (const Piece& piece : input.pieces) {
    const Piece projected = without_reduced_axes(piece, contract);
    if (seen.insert(projected.box).second) {
      order.pieces.push_back(compacted(projected, numbered));
      numbered += volume(projected.box);
    }
    if (numbered > columns) {
      return std::nullopt;
    }
  }
  return order;
}

/// Numbers the whole output with its axes in the order that the largest piece has them.
Layout order_by_axes(const Layout& input, const Contract& contract) {
  const Piece largest = without_reduced_axes(
      std::ranges::max(input.pieces, {}, [](const Piece& piece) { return volume(piece.box); }),
      contract);
  const Shape shape = contract.output_shape();
  std::vector<Count> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, std::greater{}, [&](Count axis) {
    return largest.box[axis].size() == 1 ? INT64_MAX : largest.strides[axis].step;
  });
  Shape sorted_shape;
  for (const Count axis : axes) {
    sorted_shape.push_back(shape[axis]);
  }
  return transposed(row_major(sorted_shape), inverse_permutation(axes));
}

/// Removes and returns the innermost loop that `matches`. If none does, returns a loop of one
/// iteration.
template <class Matches>
PairedLoop take_loop(PerAxis<PairedLoop>& loops, const Matches& matches) {
  const auto found = std::find_if(loops.rbegin(), loops.rend(), matches);
  if (found == loops.rend()) {
    return {1, 0, 0};
  }
  const PairedLoop loop = *found;
  loops.erase(std::next(found).base());
  return loop;
}

/// Copies the patterns from `first` on, once for each iteration of a loop after its first.
void repeat_patterns(std::vector<PartialsPattern>& patterns, std::size_t first,
                     const PairedLoop& loop) {
  const std::size_t last = patterns.size();
  for (Count iteration = 1; iteration < loop.count; ++iteration) {
    for (std::size_t i = first; i < last; ++i) {
      PartialsPattern pattern = patterns[i];
      pattern.columns.begin += iteration * loop.to_stride;
      pattern.columns.end += iteration * loop.to_stride;
      pattern.rows.offset += iteration * loop.from_stride;
      patterns.push_back(pattern);
    }
  }
}

/// A strided block of the input, as one pattern and the loops that repeat it. Loops that stay on
/// one column become the pattern's rows.
struct PatternNest {
  PartialsPattern first;
  PerAxis<PairedLoop> repeats;  ///< The loops that a pattern cannot describe.
};

/// In the overlap's loops, `from_stride` steps through the input and `to_stride` through the
/// columns.
PatternNest nest_of(const Overlap& overlap, VariableId variable, Count first_column) {
  PerAxis<PairedLoop> loops = overlap.loops;
  const auto over_rows = [](const PairedLoop& loop) { return loop.to_stride == 0; };
  const auto over_neighbours = [&](const PairedLoop& loop) {
    return over_rows(loop) && loop.from_stride == 1;
  };
  const Count inner = take_loop(loops, over_neighbours).count;
  const auto over_columns = [&](const PairedLoop& loop) {
    return loop.to_stride == 1 && loop.from_stride == inner;
  };
  const Count width = take_loop(loops, over_columns).count;
  const PairedLoop outer = take_loop(loops, over_rows);
  const PairedLoop groups = take_loop(loops, over_rows);
  const kernels::RegularPartials rows{.variable = variable,
                                      .offset = overlap.from_offset,
                                      .outer = outer.count,
                                      .stride = outer.from_stride,
                                      .groups = groups.count,
                                      .outer_stride = groups.from_stride};
  const Count begin = first_column + overlap.to_offset;
  return {{{begin, begin + width}, inner, rows}, loops};
}

}  // namespace

Layout column_order(const Layout& input, const Contract& contract) {
  if (input.pieces.empty()) {
    return row_major(contract.output_shape());
  }
  std::optional<Layout> order = order_by_boxes(input, contract);
  return order ? std::move(*order) : order_by_axes(input, contract);
}

void add_patterns(std::vector<PartialsPattern>& patterns, const PlanTensor& tensor,
                  const Layout& order, Count first_column) {
  std::vector<PatternNest> nests;
  Count total = std::ssize(patterns);
  const auto add_nest = [&](const Overlap& overlap) {
    nests.push_back(nest_of(overlap, tensor.variable(overlap.from_buffer), first_column));
    Count repeats = 1;
    for (const PairedLoop& loop : nests.back().repeats) {
      repeats *= loop.count;
    }
    total += repeats;
    check_parts(total);
  };
  const Layout columns = broadcast(order, tensor.layout->shape);
  Overlaps(*tensor.layout, columns).for_each(add_nest);
  for (const PatternNest& nest : nests) {
    const std::size_t first = patterns.size();
    patterns.push_back(nest.first);
    for (std::size_t level = nest.repeats.size(); level-- > 0;) {
      repeat_patterns(patterns, first, nest.repeats[level]);
    }
  }
}

void append(std::vector<Span>& spans, const Span& span) {
  if (!spans.empty()) {
    Span& last = spans.back();
    if (last.variable == span.variable && last.columns.end == span.columns.begin &&
        last.offset + last.columns.size() == span.offset) {
      last.columns.end = span.columns.end;
      return;
    }
  }
  spans.push_back(span);
}

std::vector<Span> spans_of(std::span<const PartialsPattern> patterns) {
  std::vector<Span> unmerged;
  unmerged.reserve(patterns.size());
  for (const PartialsPattern& pattern : patterns) {
    unmerged.push_back({pattern.columns, pattern.rows.variable, pattern.rows.offset});
  }
  std::ranges::sort(unmerged, {}, [](const Span& span) {
    return std::tuple(span.variable, span.offset, span.columns.begin);
  });
  std::vector<Span> spans;
  for (const Span& span : unmerged) {
    append(spans, span);
  }
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return span.columns.begin; });
  return spans;
}

std::span<const Span> spans_over(std::span<const Span> spans, Interval columns) {
  const auto first = std::ranges::partition_point(
      spans, [&](const Span& span) { return span.columns.end <= columns.begin; });
  return {first, std::find_if(first, spans.end(),
                              [&](const Span& span) { return span.columns.begin >= columns.end; })};
}

std::vector<Copy> moves_between(std::span<const Span> from, std::span<const Span> to) {
  std::vector<Copy> moves;
  for (const Span& source : from) {
    for (const Span& target : spans_over(to, source.columns)) {
      const Interval common = intersection(source.columns, target.columns);
      moves.push_back({source.region(common), target.region(common)});
    }
  }
  return moves;
}

std::vector<Span> place(PlanBuilder& builder, std::span<const Placement> placements,
                        ElementType type, Role role) {
  const Count tiles = builder.machine().tiles;
  std::vector<Count> filled(tiles);
  std::vector<Span> spans;
  spans.reserve(placements.size());
  for (const Placement& placement : placements) {
    spans.push_back({placement.columns, {}, filled[index(placement.tile)]});
    filled[index(placement.tile)] += placement.columns.size();
  }
  std::vector<VariableId> variables(tiles);
  for (Count tile = 0; tile < tiles; ++tile) {
    if (filled[tile] > 0) {
      variables[tile] = builder.add({id_at<TileId>(tile), type, filled[tile], role});
    }
  }
  for (std::size_t i = 0; i < spans.size(); ++i) {
    spans[i].variable = variables[index(placements[i].tile)];
  }
  return spans;
}

std::vector<Placement> placements_of(const PlanBuilder& builder, std::span<const Span> spans) {
  std::vector<Placement> placements;
  placements.reserve(spans.size());
  for (const Span& span : spans) {
    placements.push_back({span.columns, builder[span.variable].tile});
  }
  return placements;
}

bool already_placed(const PlanBuilder& builder, std::span<const Placement> wanted,
                    std::span<const Span> spans) {
  return std::ranges::all_of(wanted, [&](const Placement& placement) {
    return std::ranges::all_of(spans_over(spans, placement.columns), [&](const Span& span) {
      return builder[span.variable].tile == placement.tile;
    });
  });
}

std::vector<Placement> on_consecutive_tiles(std::span<const Interval> parts, TileSet tiles) {
  std::vector<Placement> placements;
  placements.reserve(parts.size());
  for (const Interval part : parts) {
    placements.push_back({part, tiles.at(std::ssize(placements))});
  }
  return placements;
}

}  // namespace tilesim::compiler::reduction
