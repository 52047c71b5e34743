#pragma once

#include <array>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "models/core/element_type.hpp"
#include "models/machine/machine.hpp"

/// Vertices describe work, and tiles price it. Nothing here is a duration on a given machine.
namespace tilesim {

/// How many elements go through one kind of slow instruction.
struct SlowElements {
  Count floats = 0;
  Count halves = 0;
};

/// What a loop asks of the tile's units. It takes as long as the busiest of them needs.
struct Demand {
  Count loaded = 0;                  ///< Bytes.
  Count stored = 0;                  ///< Bytes.
  bool stores_beside_loads = false;  ///< Otherwise each store takes a bundle of its own.
  Count arithmetic = 0;              ///< Bytes of operands, at the vector width.
  Count accumulated = 0;             ///< Bytes of operands, at twice that.
  std::array<SlowElements, slow_op_count> slow{};
  Count matrix_macs = 0;
  MatrixMode matrix_mode{};

  void add_slow(SlowOp op, ElementType type, Count elements) {
    SlowElements& counts = slow.at(index(op));
    (type == ElementType::Half ? counts.halves : counts.floats) += elements;
  }
};

/// Code that one worker runs `times` over.
struct Block {
  Count times = 1;
  Count overhead = 0;  ///< Bundles that no wider unit would shorten.
  Demand demand{};
};

/// Most vertices have one block a worker, which then stays off the heap.
using WorkerBlocks = boost::container::small_vector<Block, 1>;

/// Supervisor work, then blocks on each worker, then a local sync; all of it `times` over.
struct WorkPhase {
  Count times = 1;
  Cycles supervisor{};
  Count supervisor_loaded = 0;  ///< Bytes, such as the matrix unit's weights.
  std::vector<WorkerBlocks> workers{};
  Count workers_alike = 1;  ///< So many workers run each entry of `workers`.
};

/// A worker vertex has blocks for the one slot that it is given. A supervisor vertex has phases,
/// and the tile to itself.
struct Work {
  WorkerBlocks blocks{};
  std::vector<WorkPhase> phases{};

  bool needs_supervisor() const { return !phases.empty(); }
};

/// What a vertex knows when it starts.
struct WorkContext {
  Count workers = 0;
  Count iteration = 0;  ///< Of the innermost loop whose work varies; otherwise 0.
  Count replica = 0;    ///< It may steer addresses, but never the work.
};

}  // namespace tilesim
