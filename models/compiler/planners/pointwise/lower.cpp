#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/core/stretches.hpp"
#include "models/kernels/pointwise_figures.hpp"

namespace tilesim::compiler::pointwise {
namespace {

/// Appends an inner loop, merging it with the previous one if every operand is contiguous across
/// both.
void add_loop(kernels::PointwiseLoops& loops, const kernels::PointwiseLoop& loop) {
  const auto span_of_loop = [&](Count stride) { return stride * loop.count; };
  if (!loops.empty() &&
      std::ranges::equal(loops.back().strides, loop.strides, {}, {}, span_of_loop)) {
    loops.back() = {loops.back().count * loop.count, loop.strides};
  } else {
    loops.push_back(loop);
  }
}

/// The loops that compute the output's piece at `position`. `operands` are the output and then the
/// inputs, on the tiles that use them.
kernels::Segment segment_of(const Plan& plan, std::span<const Tensor> operands,
                            std::size_t position) {
  const Piece& output = plan.output->pieces[position];
  kernels::Segment segment;
  kernels::PerOperand<const Piece*> pieces{&output};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i > 0) {
      pieces.at(i) = &operands[i].layout->pieces[plan.feeds[i - 1][position]];
    }
    segment.variables.at(i) = operands[i].variables[pieces.at(i)->buffer];
    segment.offsets.at(i) = pieces.at(i)->offset;
  }
  for (const Level& level : levels_of(output)) {
    kernels::PointwiseLoop loop{level.count};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const PerAxis<Stride>& strides = pieces.at(i)->strides;
      const std::size_t new_axes = output.box.size() - strides.size();
      if (level.axis >= new_axes) {
        loop.strides.at(i) = strides[level.axis - new_axes].distance(level.index_step);
      }
    }
    add_loop(segment.loops, loop);
  }
  if (segment.loops.empty()) {
    segment.loops.push_back({1});
  }
  return segment;
}

/// Merges `next` into `last` if it continues that run in every operand. Returns whether it did.
bool absorb(kernels::Segment& last, const kernels::Segment& next, std::size_t operands) {
  const auto is_run = [&](const kernels::Segment& segment, std::size_t i) {
    const kernels::PointwiseLoop& loop = segment.loops.front();
    return segment.loops.size() == 1 && (loop.count == 1 || loop.strides.at(i) == 1);
  };
  kernels::PointwiseLoop joined{last.loops.front().count + next.loops.front().count};
  for (std::size_t i = 0; i < operands; ++i) {
    if (!is_run(last, i) || !is_run(next, i) || last.variables.at(i) != next.variables.at(i) ||
        last.offsets.at(i) + last.loops.front().count != next.offsets.at(i)) {
      return false;
    }
    joined.strides.at(i) = 1;
  }
  last.loops.front() = joined;
  return true;
}

/// Merges `next` into `last` if it is more rows of the same matrix. Returns whether it did.
bool absorb_rows(kernels::Segment& last, const kernels::Segment& next, std::size_t operands) {
  const std::size_t depth = std::max(last.loops.size(), next.loops.size());
  if (depth != 2 || last.variables != next.variables ||
      last.loops.back().count != next.loops.back().count ||
      last.loops.back().strides != next.loops.back().strides) {
    return false;
  }
  kernels::PointwiseLoop rows = (last.loops.size() == depth ? last : next).loops.front();
  const auto rows_of = [&](const kernels::Segment& segment) {
    return segment.loops.size() == depth ? segment.loops.front().count : 1;
  };
  if (next.loops.size() == depth && next.loops.front().strides != rows.strides) {
    return false;
  }
  for (std::size_t i = 0; i < operands; ++i) {
    if (last.offsets.at(i) + rows_of(last) * rows.strides.at(i) != next.offsets.at(i)) {
      return false;
    }
  }
  rows.count = rows_of(last) + rows_of(next);
  last.loops = {rows, next.loops.back()};
  return true;
}

void add_segment(std::vector<kernels::Segment>& segments, kernels::Segment next,
                 std::size_t operands) {
  const bool is_absorbed = !segments.empty() && (absorb(segments.back(), next, operands) ||
                                                 absorb_rows(segments.back(), next, operands));
  if (!is_absorbed) {
    segments.push_back(std::move(next));
  }
}

struct PlacedPiece {
  TileId tile;
  Count buffer;
  Count offset;
  std::size_t position;  ///< Its position among the layout's pieces.

  auto operator<=>(const PlacedPiece&) const = default;
};

std::vector<PlacedPiece> in_memory_order(const Layout& layout) {
  std::vector<PlacedPiece> pieces;
  pieces.reserve(layout.pieces.size());
  for (const Piece& piece : layout.pieces) {
    pieces.push_back(
        {layout.buffers[piece.buffer].tile, piece.buffer, piece.offset, pieces.size()});
  }
  if (!std::ranges::is_sorted(pieces)) {
    std::ranges::sort(pieces);
  }
  return pieces;
}

}  // namespace

std::vector<Launch> launches_of(const Plan& plan, std::span<const Tensor> operands) {
  const Layout& output = *plan.output;
  const std::vector<PlacedPiece> pieces = in_memory_order(output);
  const kernels::PointwiseFigures figures = kernels::figures_of(plan.kernel);
  std::vector<Launch> launches;
  launches.reserve(output.buffers.size());
  for_each_stretch(
      std::span(pieces), &PlacedPiece::tile, [&](std::span<const PlacedPiece> on_tile) {
        kernels::PointwiseTask task{plan.kernel, {}};
        task.segments.reserve(on_tile.size());
        for (const PlacedPiece& piece : on_tile) {
          add_segment(task.segments, segment_of(plan, operands, piece.position), operands.size());
        }
        launches.push_back({on_tile.front().tile, kernels::make_vertex(std::move(task), figures)});
      });
  return launches;
}

std::vector<Tensor> fetch_operands(const Plan& plan, std::span<const Tensor> inputs,
                                   const PhaseNames& phases, StorageId storage, Builder& builder) {
  const ElementType type = plan.kernel.types[0];
  std::vector<Tensor> operands{plan.overwritten ? inputs[*plan.overwritten]
                                                : builder.add_tensor(plan.output, type, storage)};
  Router router(builder);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!plan.fetched[i]) {
      operands.push_back(inputs[i]);
      continue;
    }
    const StorageId fetched = builder.temporary_storage("broadcast", Purpose::ExchangeBuffer);
    operands.push_back(builder.add_tensor(plan.fetched[i], inputs[i].type, fetched));
    router.add_wave(copies_between(inputs[i], operands.back()));
  }
  std::move(router).emit(phases.broadcast, phases.broadcast);
  return operands;
}

Tensor lower(const Plan& plan, std::span<const Tensor> inputs, const PhaseNames& phases,
             StorageId storage, Builder& builder) {
  const std::vector<Tensor> operands = fetch_operands(plan, inputs, phases, storage, builder);
  builder.compute(phases.compute, launches_of(plan, operands));
  return operands.front();
}

}  // namespace tilesim::compiler::pointwise
