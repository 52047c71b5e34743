// The bare figures in this file are the cells of the static layers' tables in docs/sparse.md.
#include "models/kernels/static_sparse/loops.hpp"

#include <algorithm>

namespace tilesim::kernels {
namespace {

/// The loop for single elements takes two vectors of the batch at a time, and then any last one.
RowLoop element_loop(ElementType data, Count batch) {
  const bool halves = data == ElementType::Half;
  const Count vectors = batch / lanes_of(data);
  if (vectors == 1) {
    return halves ? RowLoop{31, 5, 2} : RowLoop{29, 3, 2};
  }
  if (vectors == 2) {
    return halves ? RowLoop{31, 5, 3} : RowLoop{30, 3, 3};
  }
  const Count pairs = vectors / 2;
  const Count rest = vectors % 2;
  const Count item = 3 * pairs + 2 * rest;
  return halves ? RowLoop{33, 11 + 11 * pairs + 7 * rest, item}
                : RowLoop{31, 12 + 7 * pairs + 8 * rest, item};
}

struct StaticBlockLoop {
  Count block;
  ElementType data;
  RowLoop fixed;
  Count per_element;  ///< For each block and element of the batch.
  Count short_batch;  ///< The largest batch that has a shorter loop of its own.
  Count short_item;   ///< The cycles that replace `fixed.item` in that loop.
};

const StaticBlockLoop& block_loop_of(const StaticKernel& kernel) {
  using enum ElementType;
  static constexpr auto table = std::to_array<StaticBlockLoop>({
      {4, Half, {17, 1, 13}, 1, 2, 7},
      {4, Float, {13, 1, 8}, 4, 0, 0},
      {8, Half, {13, 1, 12}, 2, 0, 0},
      {8, Float, {13, 4, 11}, 8, 0, 0},
      {16, Half, {13, 1, 15}, 4, 0, 0},
      {16, Float, {16, 4, 58}, 16, 1, 42},
  });
  return *std::ranges::find_if(table, [&](const StaticBlockLoop& row) {
    return row.block == kernel.block && row.data == kernel.data;
  });
}

}  // namespace

RowLoop StaticKernel::worker_loop(Count batch) const {
  if (block == 1) {
    return element_loop(data, batch);
  }
  const StaticBlockLoop& figures = block_loop_of(*this);
  const Count launch = batch <= figures.short_batch ? figures.short_item : figures.fixed.item;
  return {figures.fixed.entry, figures.fixed.row, launch + streaming_cycles(batch)};
}

Count StaticKernel::streaming_cycles(Count batch) const {
  return block == 1 ? batch / lanes_of(data) : batch * block_loop_of(*this).per_element;
}

}  // namespace tilesim::kernels
