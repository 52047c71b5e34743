#pragma once

#include <optional>

#include "models/compiler/planners/dense/cost.hpp"

namespace tilesim::compiler::conv {

/// The copy of an image into the form that a kernel reads, as the busiest tiles see it.
struct ImageCopy {
  Bytes received;
  Bytes sent;
  Count run_bytes = 0;        ///< The length of the runs that are contiguous at both ends.
  Count alignment_bytes = 0;  ///< Every run starts on a multiple of this.
  bool is_direct = false;     ///< The fabric can send the runs as they are, without packing.
  bool clears = false;        ///< The destination is zeroed first.
  /// The number of runs that one sender has for one receiver, if it is small. Each such piece needs
  /// a descriptor.
  std::optional<Count> runs_per_piece{};
  /// The bytes that the receiver fetches, if it takes the senders' whole buffers so that they pack
  /// nothing.
  std::optional<Bytes> fetched_whole{};
};

struct CopyPrice {
  Cycles exchange{};
  Cycles copying{};

  Cycles total() const { return exchange + copying; }
  void add_to(Breakdown& cycles, const std::string& phase, const ExchangePrices& prices) const;
};

/// The price of a copy in the corrected cost model.
CopyPrice price_of(const ImageCopy& copy, const dense::Prices& prices);

}  // namespace tilesim::compiler::conv
