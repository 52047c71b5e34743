#include "models/tensor/interval.hpp"

#include <utility>

namespace tilesim {
namespace {

/// The fewest parts whose largest is as small as the rule allows.
Count part_count(Count grains, SplitRule rule) {
  if (grains == 0) {
    return 0;
  }
  const Count big_enough = std::max<Count>(1, grains / ceil_div(rule.least_size, rule.grain));
  return std::min(big_enough, ceil_div(grains, ceil_div(grains, rule.most_parts)));
}

}  // namespace

std::vector<RunPiece> split_runs(std::span<const Count> sizes, SplitRule rule) {
  Count grains = 0;
  for (const Count size : sizes) {
    grains += ceil_div(size, rule.grain);
  }
  const Count parts = part_count(grains, rule);

  std::vector<RunPiece> pieces;
  Count part = 0;
  Count grains_dealt = 0;
  for (Count run = 0; run < std::ssize(sizes); ++run) {
    for (Count begin = 0; begin < sizes[run];) {
      const Count room = scaled(grains, part + 1, parts) - grains_dealt;
      const Count size = std::min(room * rule.grain, sizes[run] - begin);
      pieces.push_back({part, run, {begin, begin + size}});
      const Count taken = ceil_div(size, rule.grain);
      part += taken == room ? 1 : 0;
      grains_dealt += taken;
      begin += size;
    }
  }
  return pieces;
}

std::vector<Interval> split_evenly(Count size, SplitRule rule) {
  const Count grains = ceil_div(size, rule.grain);
  const Count count = part_count(grains, rule);
  std::vector<Interval> parts;
  parts.reserve(count);
  Count begin = 0;
  for (Count part = 0; part < count; ++part) {
    const Count end = std::min(scaled(grains, part + 1, count) * rule.grain, size);
    parts.push_back({std::exchange(begin, end), end});
  }
  return parts;
}

std::vector<Count> useful_splits(Count extent, Count most, bool with_even) {
  std::vector<Count> splits;
  most = std::min(most, extent);
  for (Count split = 1; split <= most;) {
    const Count size = ceil_div(extent, split);
    const Count next = size == 1 ? most + 1 : ceil_div(extent, size - 1);
    splits.push_back(split);
    if (with_even && split % 2 == 1 && split + 1 < next && split < most) {
      splits.push_back(split + 1);
    }
    split = next;
  }
  return splits;
}

}  // namespace tilesim
