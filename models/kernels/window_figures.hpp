#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "models/kernels/window.hpp"

/// The instruction counts of the kernels that slide a window, from PopLibs's estimators. Both the
/// vertices and the planner read them here. A *run* is the part of one row of outputs that a worker
/// computes.
namespace tilesim::kernels {

/// A worker's share of a field, as its first run, its whole rows and its last run.
struct WorkerRuns {
  Count first = 0;
  Count whole_rows = 0;
  Count last = 0;
  Count positions = 0;

  Count runs() const { return (first > 0 ? 1 : 0) + whole_rows + (last > 0 ? 1 : 0); }
};

/// A rectangle of output positions. They are dealt to the workers evenly and in row-major order.
struct Field {
  Count rows = 0;
  Count columns = 0;

  WorkerRuns share_of(Count workers, Count worker) const {
    const Count width = std::max<Count>(columns, 1);
    const Interval share = part_of({0, rows * columns}, 1, workers, worker);
    const Count first = std::min(round_up(share.begin, width), share.end) - share.begin;
    const Count rest = share.size() - first;
    return {first, rest / width, rest % width, share.size()};
  }
  auto operator<=>(const Field&) const = default;
};

/// Cuts the window into pieces of `piece` taps down and across. Each piece computes a field of the
/// positions at which it reads more than pads. Returns the distinct fields, with the number of
/// pieces that have each.
std::map<Field, Count> fields_of(const std::array<Slide, 2>& slides,
                                 const PerWindowAxis<Interval>& brick, std::array<Count, 2> piece);

/// A worker's loop over its runs, for one block of weights or one tap.
struct RunLoop {
  Count entry = 0;
  Count per_run = 0;
  /// The extra bundles for a run of one position, and of two.
  std::array<Count, 2> short_run_extra{};

  Count bundles_for(Count run) const {
    return run == 0 ? 0 : per_run + (run <= 2 ? short_run_extra.at(run - 1) : 0);
  }
  Count bundles_for(const WorkerRuns& runs, Count columns) const {
    return entry + bundles_for(runs.first) + runs.whole_rows * bundles_for(columns) +
           bundles_for(runs.last);
  }
};

/// The supervisor's clocks in the matrix kernel, at each level of its loops. Local syncs are left
/// out.
struct MatrixWindowClocks {
  static constexpr Count entry = 218;
  static constexpr Count group = 11;
  static constexpr Count output_block = 23;
  /// One turn of the loop over the inputs, the outputs or the window's rows.
  static constexpr Count loop_turn = 14;
  static constexpr Count clearing_bundles = 5;

  static constexpr Count weight_block(Count rows_per_block) {
    if (rows_per_block == 1) {
      return 24;
    }
    return rows_per_block == 2 ? 55 : 69;
  }
};

constexpr RunLoop matrix_run_loop(ElementType input) {
  if (input == ElementType::Fp8) {
    return {.entry = 18, .per_run = 31, .short_run_extra = {-1, 0}};
  }
  if (input == ElementType::Float) {
    return {.entry = 18, .per_run = 15, .short_run_extra = {4, 7}};
  }
  return {.entry = 18, .per_run = 16, .short_run_extra = {3, 4}};
}

/// The load ports through which a kernel takes its weights. The wide load needs 16 consecutive
/// bytes of a block, so it cannot be used if four rows of the window share one.
inline Count weight_ports_of(const WindowKernel& kernel) {
  return kernel.rows_per_block() > 2 ? 1 : kernel.product.weight_ports;
}

struct SlidingFigures {
  static constexpr Count taps = 4;
  /// Clocks for each piece of the window, without the local sync.
  static constexpr Count supervisor = 117;

  RunLoop loop;
  Count words_per_position = 1;  ///< The vector words that each position loads.

  /// The figures for float sums at a stride of 2 are assumed, from the other three.
  static constexpr SlidingFigures of(ChannelwiseLoop loop, Count stride) {
    const bool in_floats = loop == ChannelwiseLoop::SlidingInFloats;
    return {.loop = {.entry = 17, .per_run = (in_floats ? 32 : 21) - stride},
            .words_per_position = stride * (in_floats ? 2 : 1)};
  }
};

struct PoolFigures {
  static constexpr Count entry = 30;  ///< Assumed, as for a pointwise kernel.
  static constexpr Count per_row = 15;
  static constexpr Count per_run = 23;

  static constexpr Count per_vector_and_run(WindowFunction function) {
    return function == WindowFunction::Max ? 4 : 5;
  }
};

/// The vector operations per tap of a pool's gradient. No figures are published, so its loops are
/// otherwise taken to be a pool's.
struct PoolGradientFigures {
  static constexpr Count steps_to_find = 3;  ///< To compare, and to keep the maximum and its tap.

  /// The loads: the gradient and the sum so far, and for a max pool the winning tap.
  static constexpr Count loads(WindowFunction function) {
    return function == WindowFunction::Max ? 3 : 2;
  }
  /// The arithmetic: to scale and add, or for a max pool to compare, mask and add.
  static constexpr Count steps(WindowFunction function) { return loads(function); }
};

/// The figures of the plain depthwise loop. None are published, so these count its instructions.
struct DepthwiseFigures {
  static constexpr Count entry = 30;
  static constexpr Count per_vector = 3;   ///< Clearing, finishing, and stepping to the next.
  static constexpr Count per_tap_row = 1;  ///< Stepping to the window's next row.
  static constexpr Count steps = 2;        ///< To multiply, and then to accumulate.
};

}  // namespace tilesim::kernels
