#pragma once

#include <algorithm>
#include <compare>
#include <span>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim {

/// A half-open range: `begin` is in it, and `end` is not.
struct Interval {
  Count begin = 0;
  Count end = 0;

  Count size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  auto operator<=>(const Interval&) const = default;
};

inline Interval intersection(Interval a, Interval b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

/// Part number `position`, when `whole` is split evenly into `parts` parts of whole grains.
inline Interval part_of(Interval whole, Count grain, Count parts, Count position) {
  const Count grains = whole.size() / grain;
  const Count before = grains / parts * position + std::min(position, grains % parts);
  const Count begin = whole.begin + before * grain;
  return {begin, begin + even_share(grains, parts, position) * grain};
}

/// How to cut a run of elements into nearly equal parts.
struct SplitRule {
  Count grain = 1;
  Count most_parts = 1;
  Count least_size = 1;
};

/// A range of one of several runs, and the part that it is assigned to.
struct RunPiece {
  Count part = 0;
  Count run = 0;
  Interval elements;  ///< Counted from the start of its run.
};

/// Cuts runs of the given sizes, laid end to end, into the fewest parts whose largest is as small
/// as the rule allows. Each run starts a new grain.
std::vector<RunPiece> split_runs(std::span<const Count> sizes, SplitRule rule);

/// Like `split_runs`, for a single run.
std::vector<Interval> split_evenly(Count size, SplitRule rule);

/// The numbers of parts, up to `most`, that are worth trying for an axis. For each size of the
/// largest part, it lists the fewest parts that give that size. `with_even` also adds the smallest
/// even number that does.
std::vector<Count> useful_splits(Count extent, Count most, bool with_even = false);

}  // namespace tilesim
