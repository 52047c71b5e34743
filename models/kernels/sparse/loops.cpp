// The bare figures in this file are the cells of the tables in docs/sparse.md.
#include "models/kernels/sparse/loops.hpp"

#include <algorithm>

namespace tilesim::kernels {
namespace {

constexpr Count largest_block = 16;

struct BlockLoops {
  Count block;
  ElementType data;
  ElementType partials;
  Count entry;
  std::array<Count, 3> launch;  ///< For a batch of 1, 2, or more.
  Count per_element;
  RowLoop gradient;
  Count gradient_per_element;
  Count amp_grain;
  Count amp_overlap;
};

const BlockLoops& block_loops(Count block, ElementType data, ElementType partials) {
  using enum ElementType;
  static constexpr auto table = std::to_array<BlockLoops>({
      {4, Half, Half, 26, {15, 16, 17}, 2, {26, 9, 29}, 6, 15, 1},
      {4, Half, Float, 26, {17, 18, 19}, 2, {26, 9, 33}, 6, 17, 2},
      {4, Float, Float, 26, {14, 14, 14}, 4, {27, 9, 45}, 12, 20, 1},
      {8, Half, Half, 23, {19, 20, 20}, 4, {26, 9, 113}, 24, 27, 4},
      {8, Half, Float, 20, {22, 23, 23}, 4, {26, 9, 113}, 24, 27, 4},
      {8, Float, Float, 23, {22, 22, 23}, 8, {24, 7, 208}, 48, 33, 2},
      {16, Half, Half, 22, {22, 23, 22}, 4, {27, 9, 441}, 96, 32, 4},
      {16, Half, Float, 23, {24, 25, 24}, 4, {27, 9, 505}, 96, 32, 4},
  });
  return *std::ranges::find_if(table, [&](const BlockLoops& row) {
    return row.block == block && row.data == data && (data == Float || row.partials == partials);
  });
}

RowLoop block_product_loop(const SparseKernel& kernel, Count batch) {
  const BlockLoops& loops = block_loops(kernel.block, kernel.data,
                                        kernel.passes() > 1 ? ElementType::Float : kernel.partials);
  const Count saved = kernel.method == SparseMethod::ForwardAmpBlock ? 3 : 0;
  const Count launch = loops.launch.at(std::min<Count>(batch, 3) - 1);
  return {loops.entry, 0, kernel.passes() * (launch + loops.per_element * batch - saved)};
}

/// The loops for a batch of one vector, of two, and of more.
using ByBatch = std::array<RowLoop, 3>;

ByBatch half_loops(SparseMethod method, Count z) {
  const Count rest = z % 8 != 0 ? 1 : 0;
  const Count item = 3 * (z / 8) + 2 * rest;
  switch (method) {
    case SparseMethod::Forward:
      return {{{30, 11, 2}, {28, 15, 3}, {33, 28 + 13 * rest, item}}};
    case SparseMethod::GradA:
      return {{{28, 11, 2}, {26, 15, 3}, {32, 25 + 13 * rest, item}}};
    case SparseMethod::Transpose:
      return {{{20, 21, 7}, {20, 18, 10}, {26, 30, 2 + 5 * z / 4}}};
    default:
      return {{{32, 10, 4}, {30, 11, 5}, {35, 8, 11 + z / 4}}};
  }
}

ByBatch float_loops(SparseMethod method, Count z) {
  const Count rest = z % 4 != 0 ? 1 : 0;
  const Count item = 3 * (z / 4) + z * rest;
  switch (method) {
    case SparseMethod::Forward:
      return {{{27, 11, 2}, {25, 13, 3}, {30, 26 + 10 * rest, item}}};
    case SparseMethod::GradA:
      return {{{25, 11, 2}, {23, 13, 3}, {33, 24 + 10 * rest, item}}};
    case SparseMethod::Transpose:
      return {{{23, 32, 5}, {23, 32, 8}, {23, 32, 2 + 3 * z / 2}}};
    default:
      return {{{32, 7, 4}, {30, 9, 5}, {34, 9, 9 + z / 2}}};
  }
}

}  // namespace

Count SparseKernel::units_for(ElementType partials, const TileParameters& tile) {
  const auto macs = [&](MatrixMode mode) { return tile.amp_macs.at(index(mode)); };
  return partials == ElementType::Half
             ? tile.amp_units
             : tile.amp_units * macs(MatrixMode::HalfToFloat) / macs(MatrixMode::HalfToHalf);
}

Count SparseKernel::passes() const {
  return block == largest_block && units < largest_block ? 2 : 1;
}

SupervisorLoop supervisor_loop(SparseMethod method) {
  static constexpr auto table = std::to_array<SupervisorLoop>(
      {{30, 87}, {30, 86}, {30, 106}, {0, 95}, {42, 96}, {42, 96}, {0, 95}, {0, 110}});
  return table.at(index(method));
}

WorkPhase clearing(Bytes bytes, Count workers) {
  const Block each{.overhead = clearing_bundles,
                   .demand = {.stored = ceil_div(bytes.count(), workers)}};
  return {.workers = {{workers, {each}}}};
}

RowLoop planned_loop(const SparseKernel& kernel, Count batch) {
  if (kernel.method == SparseMethod::GradWBlock) {
    const BlockLoops& loops = block_loops(kernel.block, kernel.data, kernel.partials);
    return {loops.gradient.entry, loops.gradient.row,
            loops.gradient.item + loops.gradient_per_element * batch};
  }
  if (kernel.block > 1) {
    return block_product_loop(kernel, batch);
  }
  const ByBatch loops = kernel.data == ElementType::Half ? half_loops(kernel.method, batch)
                                                         : float_loops(kernel.method, batch);
  return loops.at(std::min<Count>(batch / lanes_of(kernel.data), 3) - 1);
}

RowLoop executed_loop(const SparseKernel& kernel, Count batch) {
  RowLoop loop = planned_loop(kernel, batch);
  const bool halves = kernel.data == ElementType::Half;
  const Count chunk = 2 * lanes_of(kernel.data);
  if (kernel.method == SparseMethod::Forward && batch > chunk) {
    const Count rest = batch % chunk != 0 ? 1 : 0;
    loop.row = 13 + batch / chunk * (halves ? 17 : 12) + rest * (halves ? 15 : 12);
    loop.item = 3 * (batch / chunk) + 2 * rest;
  } else if (kernel.method == SparseMethod::Transpose && (!halves || batch > chunk)) {
    loop.item = halves ? 11 + 5 * batch / 4 : 10 + 3 * batch / 2;
  }
  return loop;
}

Count block_launch_cycles(const SparseKernel& kernel) {
  return 3 + 12 * kernel.passes();
}

Count block_streaming_cycles(const SparseKernel& kernel) {
  return kernel.passes() * block_loops(kernel.block, kernel.data, kernel.partials).per_element;
}

GradientAmpCycles gradient_amp_cycles(const SparseKernel& kernel, Count rows, Count blocks,
                                      Count batch_grains, bool launches_twice) {
  const BlockLoops& loops = block_loops(kernel.block, kernel.data, kernel.partials);
  const Count doubled = kernel.partials == ElementType::Half ? 60 : 64;
  const Count per_grain = (launches_twice ? doubled : loops.amp_grain) - loops.amp_overlap;
  const Count launching = (launches_twice ? 24 : 12) + 2 * kernel.block;
  return {checked_product(blocks, 21 + batch_grains * launching) + 30 * rows,
          checked_product(blocks, batch_grains * per_grain + loops.amp_overlap) + 5};
}

}  // namespace tilesim::kernels
