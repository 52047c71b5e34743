#pragma once

#include <array>

#include "models/machine/machine.hpp"

namespace tilesim::hardware {

/// Payload bytes. A multicast is sent once, and data between chips count once however far they go.
struct Traffic {
  Bytes exchange_sent;
  Bytes exchange_received;
  Bytes host_in;
  Bytes host_out;
  Bytes remote_in;
  Bytes remote_out;
  Bytes link;
  Count external_syncs = 0;

  void add(const Traffic& other, Count times = 1) {
    for (const auto bytes :
         {&Traffic::exchange_sent, &Traffic::exchange_received, &Traffic::host_in,
          &Traffic::host_out, &Traffic::remote_in, &Traffic::remote_out, &Traffic::link}) {
      this->*bytes += other.*bytes * times;
    }
    external_syncs = checked_sum(external_syncs, checked_product(other.external_syncs, times));
  }
  bool operator==(const Traffic&) const = default;
};

/// Event counts of the hardware, summed over tiles, statements and chips. Skipped steps and cached
/// calls add to all of them, just as if they had been simulated.
struct Counters {
  Count bundles = 0;  ///< Instruction bundles that workers and supervisors issued.
  Bytes loaded;       ///< Bytes that kernels read from their own tile's memory.
  Bytes stored;
  /// Flops outside the matrix unit, by the mode that has their types. A slow instruction counts as
  /// two for each cycle that it takes.
  std::array<Count, matrix_mode_count> vector_flops{};
  std::array<Count, matrix_mode_count> matrix_macs{};
  Bytes link_hop_bytes;  ///< Bytes between chips, counted once for each link that they cross.
  Count syncs = 0;
  Traffic traffic;

  void add(const Counters& other, Count times = 1) {
    const auto add_count = [times](Count& sum, Count part) {
      sum = checked_sum(sum, checked_product(part, times));
    };
    add_count(bundles, other.bundles);
    loaded += other.loaded * times;
    stored += other.stored * times;
    link_hop_bytes += other.link_hop_bytes * times;
    for (Count mode = 0; mode < matrix_mode_count; ++mode) {
      add_count(vector_flops.at(mode), other.vector_flops.at(mode));
      add_count(matrix_macs.at(mode), other.matrix_macs.at(mode));
    }
    add_count(syncs, other.syncs);
    traffic.add(other.traffic, times);
  }
  bool operator==(const Counters&) const = default;
};

}  // namespace tilesim::hardware
