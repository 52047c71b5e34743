#pragma once

#include <initializer_list>
#include <span>

#include "models/core/small_vector.hpp"
#include "models/program/storage.hpp"

namespace tilesim {

struct Loop {
  Count count = 0;
  Count stride = 0;

  bool operator==(const Loop&) const = default;
};

/// A strided selection of one variable's elements: a contiguous run, repeated by a nest of loops.
struct Region {
  VariableId variable{};
  Count offset = 0;
  Count run = 0;
  SmallVector<Loop, 1> loops{};  ///< Slowest first. Empty if the region is contiguous.

  /// The region of a nest of loops, slowest first, with runs as long as they can be.
  static Region strided(VariableId variable, Count offset, std::span<const Loop> nest);
  static Region strided(VariableId variable, Count offset, std::initializer_list<Loop> nest) {
    return strided(variable, offset, std::span(nest));
  }

  /// Wraps the region in a slower loop, which lengthens its run or its slowest loop if it can.
  void repeat(Loop loop) {
    if (loop.count == 1) {
      return;
    }
    if (loops.empty() && loop.stride == run) {
      run *= loop.count;
    } else if (!loops.empty() && loop.stride == loops.front().count * loops.front().stride) {
      loops.front().count *= loop.count;
    } else {
      loops.insert(loops.begin(), loop);
    }
  }

  Count runs() const {
    Count product = 1;
    for (const Loop& loop : loops) {
      product *= loop.count;
    }
    return product;
  }

  Count elements() const { return run * runs(); }

  /// One past the highest offset.
  Count end() const {
    Count last = offset + run;
    for (const Loop& loop : loops) {
      last += (loop.count - 1) * loop.stride;
    }
    return last;
  }

  /// Whether each run starts a multiple of `unit_bytes`, a power of two, into the variable.
  bool starts_aligned(ElementType type, Count unit_bytes) const {
    Count starts = offset;
    for (const Loop& loop : loops) {
      starts |= loop.stride;
    }
    return fills(type, starts, unit_bytes);
  }

  /// Whether each run both starts and ends on a multiple of `unit_bytes`.
  bool is_whole(ElementType type, Count unit_bytes) const {
    return starts_aligned(type, unit_bytes) && fills(type, run, unit_bytes);
  }

  /// Calls `visit` with the offset of each run. Only for values: timing never walks a region.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    walk(0, offset, visit);
  }

  bool operator==(const Region&) const = default;

 private:
  template <class Visit>
  void walk(std::size_t level, Count start, const Visit& visit) const {
    if (level == loops.size()) {
      visit(start);
      return;
    }
    for (Count turn = 0; turn < loops[level].count; ++turn) {
      walk(level + 1, start + turn * loops[level].stride, visit);
    }
  }
};

/// A copy between two regions of the same type and size, on any tiles.
struct Copy {
  Region from;
  Region to;
  bool padded = false;  ///< The rest of the destination's last word may be overwritten.
};

}  // namespace tilesim
