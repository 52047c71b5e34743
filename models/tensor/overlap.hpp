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

/// Visits every overlap between two layouts of the same shape. The cost grows with their pieces,
/// and not their elements. If pieces of `to` duplicate each other, their overlaps with one source
/// come consecutively, ready to be multicast.
void for_each_overlap(const Layout& from, const Layout& to,
                      const std::function<void(const Overlap&)>& visit);

}  // namespace tilesim
