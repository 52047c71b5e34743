#include "models/planning/exchange_price.hpp"

#include "models/exchange/floorplan.hpp"
#include "models/tensor/regroup.hpp"

namespace tilesim {

ExchangePrices::ExchangePrices(const Machine& machine)
    : m_sync(machine.sync.cycles),
      m_latency(Floorplan(machine.exchange, machine.tiles).longest_latency()),
      m_bytes_per_cycle(machine.exchange.bytes_per_cycle) {}

void ExchangePrices::add(Breakdown& breakdown, const std::string& phase, Cycles cycles,
                         Count exchanges) const {
  breakdown.add(phase, Activity::Sync, m_sync * exchanges);
  breakdown.add(phase, Activity::Exchange, cycles - m_sync * exchanges);
}

void ExchangePrices::add_rearrangement(Estimate& estimate, const std::string& phase,
                                       const Layout& from, const Layout& to,
                                       ElementType type) const {
  // PopLibs's empirical figures. The rates are in cycles per 300 elements.
  constexpr Count rate_elements = 300;
  constexpr Count aligned_copy_rate = 375;
  constexpr Count misaligned_copy_rate = 500;
  constexpr Count transposition_call = 250;
  constexpr Count half_transposition_rate = 108;
  constexpr Count float_transposition_rate = 270;
  if (to.pieces.empty()) {
    return;
  }
  const Count elements = most_on_a_tile(to);
  const std::optional<std::size_t> source = fastest_axis(from);
  const std::optional<std::size_t> target = fastest_axis(to);
  const bool aligned = !target || fills(type, to.shape[*target], vector_word_bytes);
  Count copying =
      rearranging_call_price.count() +
      scaled(elements, aligned ? aligned_copy_rate : misaligned_copy_rate, rate_elements);
  if (source && target && source != target) {
    const bool words = size_of(type) == word_bytes;
    copying +=
        transposition_call +
        scaled(elements, words ? float_transposition_rate : half_transposition_rate, rate_elements);
  }
  add(estimate.cycles, phase, fixed() + streaming(bytes_of(type, elements)), 1);
  estimate.cycles.add(phase, Activity::Rearranging, Cycles(copying));
  estimate.temp_bytes = std::max(estimate.temp_bytes, bytes_of(type, elements) * 2);
}

}  // namespace tilesim
