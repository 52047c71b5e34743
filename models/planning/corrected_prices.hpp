#pragma once

#include "models/planning/exchange_price.hpp"

namespace tilesim {

/// What the corrected cost models allow for the steps that the vendor's leave out.
class CorrectedPrices {
 public:
  explicit CorrectedPrices(const Machine& machine) : m_tile(machine.tile), m_exchange(machine) {}

  /// With a sync and the longest latency.
  Cycles exchange(Cycles streaming) const { return m_exchange.fixed() + streaming; }
  Cycles streaming(Bytes bytes) const { return m_exchange.streaming(bytes); }

  /// A compute set whose slowest worker takes so many of its own cycles.
  Cycles compute_set(Count worker_cycles, Count vertices = 1) const {
    return m_tile.launch_cycles + m_tile.vertex_launch_cycles * vertices +
           Cycles(worker_cycles) * m_tile.workers + m_tile.local_sync_cycles;
  }

  /// One tile's copies, together.
  struct Copies {
    Count descriptors = 0;
    Count runs = 0;
    Bytes aligned{};
    Count misaligned_elements = 0;
  };

  /// By the figures of docs/timing.md, with the work divided evenly. Nothing if there is none.
  Cycles copying(const Copies& copies) const {
    constexpr Count entry = 37;
    constexpr Count per_descriptor = 8;
    constexpr Count per_run = 2;
    constexpr Count per_misaligned_element = 2;
    constexpr Count least_share_bytes = 64;
    if (copies.descriptors == 0) {
      return {};
    }
    const Count bytes = copies.aligned.count() + copies.misaligned_elements * word_bytes;
    const Count shares = std::clamp(ceil_div(bytes, least_share_bytes), copies.descriptors,
                                    copies.descriptors * m_tile.workers);
    const Count work = ceil_div(copies.aligned.count(), m_tile.load_bytes.count()) +
                       copies.misaligned_elements * per_misaligned_element +
                       std::max<Count>(copies.runs - shares, 0) * per_run;
    return compute_set(entry + ceil_div(shares, m_tile.workers) * per_descriptor +
                       ceil_div(work, std::min(shares, m_tile.workers)));
  }

 private:
  TileParameters m_tile;
  ExchangePrices m_exchange;
};

}  // namespace tilesim
