#include "models/compiler/planners/conv/arrival.hpp"

#include <algorithm>

namespace tilesim::compiler::conv {
namespace {

Cycles packing(Bytes bytes, const Arrival& arrival, const CorrectedPrices& prices) {
  // Both costs are in units of one plain copy of a word.
  constexpr Count per_lone_half = 2;
  constexpr Count per_two_shifted_words = 3;
  constexpr Count least_shifted_bytes = 16;
  const Count runs = ceil_div(bytes.count(), arrival.run_bytes);
  const Count pieces = arrival.runs_per_piece ? ceil_div(runs, *arrival.runs_per_piece) : 1;
  if (arrival.alignment_bytes % vector_word_bytes == 0) {
    return prices.copying({pieces, runs, bytes});
  }
  Count words = bytes.count() / word_bytes;
  if (arrival.alignment_bytes % word_bytes != 0) {
    // A long run is shifted word by word, and only a half at each end is stored alone.
    words = arrival.run_bytes < least_shifted_bytes
                ? 2 * words * per_lone_half
                : words * per_two_shifted_words / 2 + 2 * runs * per_lone_half;
  }
  return prices.copying({pieces, runs, Bytes(0), words});
}

}  // namespace

void ArrivalPrice::add_to(Breakdown& cycles, const std::string& phase,
                          const ExchangePrices& prices) const {
  cycles.mention(phase);
  if (exchange > Cycles(0)) {
    prices.add(cycles, phase, exchange, 1);
  }
  cycles.add(phase, Activity::Rearranging, copying);
}

ArrivalPrice price_of(const Arrival& arrival, const dense::Prices& prices) {
  const CorrectedPrices& corrected = prices.corrected_prices();
  const TilePrices& tile = prices.tile_prices();
  // Even a direct exchange leaves a copy, of the data that stay on their tile.
  ArrivalPrice price{
      corrected.exchange(corrected.streaming(std::max(arrival.received, arrival.sent))),
      arrival.is_direct ? tile.copy_call()
                        : packing(arrival.sent, arrival, corrected) +
                              packing(arrival.received, arrival, corrected)};
  if (arrival.fetched_whole) {
    // Multicasts to overlapping sets of tiles wait for each other, which about doubles their time.
    price = {corrected.exchange(corrected.streaming(*arrival.fetched_whole * 2)),
             packing(arrival.received, arrival, corrected)};
  }
  if (arrival.clears) {
    price.copying += tile.copy_call() + tile.shared(tile.storing(arrival.received.count()));
  }
  return price;
}

}  // namespace tilesim::compiler::conv
