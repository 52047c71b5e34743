#pragma once

#include "models/compiler/planners/sparse/partitioner.hpp"

/// An entry that overflows its own cell's buckets is stored on a tile that lacks its dense
/// operands. Propagation brings the two together: every tile passes its buckets (or its operands)
/// to the next partition, in a cycle, and computes again. The loops nest with x outermost, then y,
/// then z. A *visit* is the work at one offset in x and y.
namespace tilesim::compiler::sparse {

/// `TestBitmap` asks whether any entry overflowed by the current distance along x.
enum class LoopStep : std::uint8_t { ShiftX, ShiftY, ShiftZ, Compute, TestBitmap };

/// The propagation loops, unrolled for one pattern's overflow.
using LoopSteps = std::vector<LoopStep>;

/// The steps that visit other cells, once each tile has processed the buckets of its own. Without
/// `shifts_z`, a visit is one `Compute`, which the caller expands.
LoopSteps overflow_steps(const Xyz& partition, const Overflow& overflow, bool shifts_z);

/// The steps that bring each tile of a product the buckets that it needs and that the initial
/// distribution did not give it.
LoopSteps steps_after_distribution(const Geometry& geometry, const Overflow& overflow);

/// The steps of a weight gradient that exchanges buckets. They include the visit to each bucket's
/// own cell, and end by returning it, with its gradients, to the tile where it started.
LoopSteps round_trip(const Xyz& partition, const Overflow& overflow);

/// For each `Compute`, the number of shifts along each axis that came before it.
std::vector<Xyz> offsets_of(const LoopSteps& steps);

}  // namespace tilesim::compiler::sparse
