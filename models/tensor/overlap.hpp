#pragma once

#include <functional>

#include "models/tensor/layout.hpp"

namespace tilesim {

/// A loop that walks two layouts at once.
struct PairedLoop {
  Count count = 0;
  Count from_stride = 0;
  Count to_stride = 0;
};

/// Elements that a piece of one layout shares with a piece of another.
struct Overlap {
  Count from_buffer = 0;
  Count from_offset = 0;
  Count to_buffer = 0;
  Count to_offset = 0;
  PerAxis<PairedLoop> loops;  ///< Slowest in `from` first, and merged where both sides allow.
};

/// The overlaps between two layouts of the same shape, which must outlive it. The cost grows with
/// their pieces, and not their elements.
class Overlaps {
 public:
  Overlaps(const Layout& from, const Layout& to);

  /// A lower bound on their number, which is exact unless blocks force further cuts.
  std::size_t least_count() const;

  /// If pieces of `to` duplicate each other, their overlaps with one source come consecutively,
  /// ready to be multicast.
  void for_each(const std::function<void(const Overlap&)>& visit) const;

 private:
  /// Pieces of `to` that hold the same elements in the same order.
  using Duplicates = std::span<const Piece* const>;

  /// A piece of `from` and a set of duplicates, whose boxes intersect.
  struct Pair {
    Count source = 0;
    Count target = 0;
  };

  void find_pairs();

  const Layout& m_from;
  std::vector<const Piece*> m_sorted;  ///< The pieces of `to`, with duplicates adjacent.
  std::vector<Duplicates> m_targets;
  std::vector<Pair> m_pairs;  ///< By target, and then by source.
};

}  // namespace tilesim
