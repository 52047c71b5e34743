#pragma once

#include <optional>

#include "models/compiler/planners/dense/cost.hpp"

namespace tilesim::compiler::conv {

/// The copy of an image into the form that a kernel reads, on the busiest tiles.
struct Arrival {
  Bytes received;
  Bytes sent;
  Count run_bytes = 0;        ///< What lies consecutively at both ends.
  Count alignment_bytes = 0;  ///< Every run starts on a multiple of this.
  bool is_direct = false;     ///< The fabric takes the runs as they lie, without packing.
  bool clears = false;        ///< The destination is zeroed first.
  /// The runs that one sender has for one receiver, if those are few. Each piece needs a
  /// descriptor.
  std::optional<Count> runs_per_piece{};
  /// What the receiver fetches, if it takes the senders' whole buffers and they pack nothing.
  std::optional<Bytes> fetched_whole{};
};

struct ArrivalPrice {
  Cycles exchange{};
  Cycles copying{};

  Cycles total() const { return exchange + copying; }
  void add_to(Breakdown& cycles, const std::string& phase, const ExchangePrices& prices) const;
};

/// The corrected model's price.
ArrivalPrice price_of(const Arrival& arrival, const dense::Prices& prices);

}  // namespace tilesim::compiler::conv
