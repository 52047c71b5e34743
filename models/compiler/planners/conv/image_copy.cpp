#include "models/compiler/planners/conv/image_copy.hpp"

#include <algorithm>

#include "models/kernels/copy_figures.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The cycles of the copy that packs `bytes` before the exchange, or unpacks them after it.
Cycles packing(Bytes bytes, const ImageCopy& copy, const CorrectedPrices& prices) {
  using namespace kernels::copy_figures;
  // `CorrectedPrices` prices misaligned data by the word, so a lone half counts as several words.
  constexpr Count per_lone_half = subword_bundles / word_bundles;
  const Count runs = ceil_div(bytes.count(), copy.run_bytes);
  const Count pieces = copy.runs_per_piece ? ceil_div(runs, *copy.runs_per_piece) : 1;
  if (copy.alignment_bytes % vector_word_bytes == 0) {
    return prices.copying({pieces, runs, bytes});
  }
  Count words = bytes.count() / word_bytes;
  if (copy.alignment_bytes % word_bytes != 0) {
    // A long run is shifted word by word, and only a half at each end is stored alone.
    words = copy.run_bytes < least_shifted_bytes
                ? 2 * words * per_lone_half
                : words * shifted_word_bundles / word_bundles + 2 * runs * per_lone_half;
  }
  return prices.copying({pieces, runs, Bytes(0), words});
}

}  // namespace

void CopyPrice::add_to(Breakdown& cycles, const std::string& phase,
                       const ExchangePrices& prices) const {
  cycles.mention(phase);
  if (exchange > Cycles(0)) {
    prices.add(cycles, phase, exchange, 1);
  }
  cycles.add(phase, Activity::Rearranging, copying);
}

CopyPrice price_of(const ImageCopy& copy, const dense::Prices& prices) {
  const CorrectedPrices& corrected = prices.corrected_prices();
  const TilePrices& tile = prices.tile_prices();
  // Even a direct exchange leaves a copy, of the data that stay on their tile.
  CopyPrice price{corrected.exchange(corrected.streaming(std::max(copy.received, copy.sent))),
                  copy.is_direct ? tile.copy_call()
                                 : packing(copy.sent, copy, corrected) +
                                       packing(copy.received, copy, corrected)};
  if (copy.fetched_whole) {
    // Multicasts to overlapping sets of tiles wait for each other, which about doubles their time.
    price = {corrected.exchange(corrected.streaming(*copy.fetched_whole * 2)),
             packing(copy.received, copy, corrected)};
  }
  if (copy.clears) {
    price.copying += tile.copy_call() + tile.shared(tile.storing(copy.received.count()));
  }
  return price;
}

}  // namespace tilesim::compiler::conv
