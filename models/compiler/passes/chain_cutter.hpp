#pragma once

#include "models/compiler/passes/op_chain.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// The chips that a chain of ops is to be cut for.
struct CutTarget {
  Count chips = 1;
  /// For each chip, the number of requests or micro-batches in flight that it holds. It must not
  /// rise from chip to chip. Empty if each holds one.
  std::vector<Count> in_flight{};
  double room = 0;  ///< The bytes that one chip may hold.
  /// For each item, the chip that the user has pinned it to. Empty if there are no pins.
  std::span<const std::optional<Count>> pins{};

  Count in_flight_on(Count chip) const { return in_flight.empty() ? 1 : in_flight[chip]; }
};

/// Cuts a chain of ops into one contiguous stretch for each chip. A *block* is the items between
/// two neighbouring cuts that may be used. Each method walks the chain a bounded number of times.
class ChainCutter {
 public:
  /// Only cuts that are no worse than `worst`, in repeats and in crossing bytes, are used.
  ChainCutter(const OpChain& chain, CutTarget target,
              const ChainCut& worst = {true, INT64_MAX, Bytes(INT64_MAX)});

  /// The number of blocks, which is the most chips that can be given work.
  Count blocks() const { return std::ssize(m_cuts) - 1; }
  /// Whether every chip can have a stretch that contains the items pinned to it.
  bool has_stretch_for_each() const;
  /// Whether the stretches can also fit in memory.
  bool fits() const { return earliest_cuts(Cycles(INT64_MAX)).has_value(); }

  /// The least time that the slowest chip can take, to within 0.1%. The chain must fit.
  Cycles least_time() const;
  /// Each chip's stretch, such that none takes more than `time` and all are as even as possible.
  std::vector<ChipShare> shares(Cycles time) const;

 private:
  /// A range of cuts, including both ends.
  struct Window {
    Count earliest = 0;
    Count latest = 0;
  };

  void find_windows();
  /// The furthest cut to which a chip's stretch can extend from the cut `from`, within memory and
  /// `time`. `direction` is 1 for forwards, and -1 for backwards.
  Count reach(Count chip, Count from, Count direction, Cycles time) const;
  /// For each chip, the earliest cut at which it can begin if the later chips hold the rest. Empty
  /// if the chain does not fit.
  std::optional<std::vector<Count>> earliest_cuts(Cycles time) const;
  /// The cut in the window that comes nearest to giving one chip an even share of the remaining
  /// time.
  Count most_even_cut(Count from, Window window, Count chips_left) const;

  const OpChain& m_chain;
  CutTarget m_target;
  std::vector<Count> m_cuts;    ///< The item after each usable cut, followed by the chain's length.
  std::vector<Cycles> m_times;  ///< For each cut, the time of all the items before it.
  /// For each chip, the cuts at which it may begin. The last entry is for the chain's end.
  std::vector<Window> m_windows;
};

}  // namespace tilesim::compiler
