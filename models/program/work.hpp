#pragma once

#include <array>
#include <vector>

#include "models/core/element_type.hpp"
#include "models/core/small_vector.hpp"
#include "models/machine/machine.hpp"

/// How a vertex describes its work, for a tile to turn into cycles. Nothing here is a duration on a
/// particular machine.
namespace tilesim {

/// How many elements go through one kind of slow instruction.
struct SlowElements {
  Count floats = 0;
  Count halves = 0;
};

/// What a loop does at no further cost in time: on the second load port, as the second half of a
/// multiply-add, or within bundles that count as overhead. It still takes energy.
struct UntimedWork {
  Count loaded = 0;  ///< Bytes.
  Count stored = 0;  ///< Bytes.
  Count flops = 0;
};

/// What a loop asks of the tile's units. It takes as long as the busiest of them needs.
struct Demand {
  Count loaded = 0;                  ///< Bytes.
  Count stored = 0;                  ///< Bytes.
  bool stores_beside_loads = false;  ///< Otherwise each store takes a bundle of its own.
  Count arithmetic = 0;              ///< Bytes of operands, at the vector width.
  Count accumulated = 0;             ///< Bytes of operands, at twice the vector width.
  std::array<SlowElements, slow_op_count> slow{};
  Count matrix_macs = 0;
  MatrixMode matrix_mode{};
  bool is_reduction = false;  ///< An older library's reduction loops leave the units part idle.
  UntimedWork untimed{};

  void add_slow(SlowOp op, ElementType type, Count elements) {
    SlowElements& counts = slow.at(index(op));
    (type == ElementType::Half ? counts.halves : counts.floats) += elements;
  }
};

/// A piece of code that one worker runs `times` times.
struct Block {
  Count times = 1;
  Count overhead = 0;  ///< Bundles of set-up and control, which wider units would not shorten.
  Demand demand{};
  bool enters_copy = false;  ///< It begins with the library's entry to a copy.
};

/// One worker's blocks. There is usually one, which is then kept off the heap.
using WorkerBlocks = SmallVector<Block, 1>;

/// Workers that all run the same blocks, which are then timed only once.
struct WorkerGroup {
  Count size = 1;
  WorkerBlocks blocks{};
};

/// Supervisor work, then blocks on each worker, then a local sync; all of it `times` over.
struct WorkPhase {
  Count times = 1;
  Cycles supervisor{};
  Count supervisor_loaded = 0;  ///< Bytes, such as the matrix unit's weights.
  Count supervisor_ports = 1;   ///< The load ports that those bytes pass through.
  std::vector<WorkerGroup> workers{};
};

/// The work of one vertex. A worker vertex has `blocks`, and runs on one worker. A supervisor
/// vertex has `phases`, and takes the whole tile.
struct Work {
  WorkerBlocks blocks{};
  std::vector<WorkPhase> phases{};

  bool needs_supervisor() const { return !phases.empty(); }
};

/// What a vertex knows when it starts.
struct WorkContext {
  Count workers = 0;
  Count iteration = 0;  ///< The iteration of the innermost loop whose work varies, or else 0.
  Count replica = 0;    ///< It may affect addresses, but never the amount of work.
};

}  // namespace tilesim
