#pragma once

#include "models/compiler/passes/op_chain.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// What a chain is to be cut for.
struct CutTarget {
  Count chips = 1;
  /// By chip: the requests or micro-batches in flight that it holds, which must not rise from chip
  /// to chip. Empty if each holds one.
  std::vector<Count> in_flight{};
  double room = 0;  ///< The bytes that one chip may hold.
  /// By item, the chip that it must be on. Empty if none must.
  std::span<const std::optional<Count>> pins{};

  Count in_flight_on(Count chip) const { return in_flight.empty() ? 1 : in_flight[chip]; }
};

/// Cuts a chain into a stretch for each chip, at some of its allowed cuts. Each method walks the
/// chain a bounded number of times.
class ChainCutter {
 public:
  /// It uses only the cuts that are no worse than `worst`, in repeats and in crossing bytes.
  ChainCutter(const OpChain& chain, CutTarget target,
              const ChainCut& worst = {true, INT64_MAX, Bytes(INT64_MAX)});

  /// The most chips that it could give work to.
  Count blocks() const { return std::ssize(m_cuts) - 1; }
  /// Whether every chip can have a stretch, with the pinned items in their own.
  bool has_stretch_for_each() const;
  /// Whether the stretches can also fit in memory.
  bool fits() const { return earliest_cuts(Cycles(INT64_MAX)).has_value(); }

  /// The least time that the slowest chip can take, to a thousandth. The chain must fit.
  Cycles least_time() const;
  /// Stretches that take at most `time`, and are otherwise as even as they can be.
  std::vector<ChipShare> shares(Cycles time) const;

 private:
  /// Both ends belong to it.
  struct Window {
    Count earliest = 0;
    Count latest = 0;
  };

  void find_windows();
  /// The furthest cut that a chip can reach from a cut, forwards (1) or backwards (-1).
  Count reach(Count chip, Count from, Count direction, Cycles time) const;
  /// By chip: the earliest cut at which it can begin, so that the later chips can hold the rest.
  std::optional<std::vector<Count>> earliest_cuts(Cycles time) const;
  /// The cut in the window that comes nearest to an even share of the time from `from` on.
  Count most_even_cut(Count from, Window window, Count chips_left) const;

  const OpChain& m_chain;
  CutTarget m_target;
  std::vector<Count> m_cuts;      ///< The item after each cut, and then the chain's end.
  std::vector<Cycles> m_times;    ///< By cut: of all the items before it.
  std::vector<Window> m_windows;  ///< By chip, and then for the end: the cuts where it may begin.
};

}  // namespace tilesim::compiler
