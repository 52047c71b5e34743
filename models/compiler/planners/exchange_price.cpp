#include "models/compiler/planners/exchange_price.hpp"

#include "models/tensor/regroup.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// PopLibs's empirical rates are given below in worker cycles for this many elements, with 8-byte
/// memory ports.
constexpr Count rate_elements = 300;

}  // namespace

ExchangePrices::ExchangePrices(const Machine& machine)
    : m_fabric(fabric::make_fabric(machine)),
      m_tile(machine.tile),
      m_sync(machine.sync.cycles),
      m_latency(m_fabric->longest_latency()) {}

void ExchangePrices::add(Breakdown& breakdown, const std::string& phase, Cycles cycles,
                         Count exchanges) const {
  breakdown.add(phase, Activity::Sync, m_sync * exchanges);
  breakdown.add(phase, Activity::Exchange, cycles - m_sync * exchanges);
}

Cycles ExchangePrices::rearranging_call() const {
  // On a GC200 this makes PopLibs's empirical 587 clocks.
  constexpr Cycles supervisor{4};
  constexpr Count set_up_bundles = 95;
  return m_tile.launch() + supervisor + m_tile.clocks(set_up_bundles);
}

Cycles ExchangePrices::copying_elements(Count elements, ElementType type, bool is_aligned) const {
  constexpr Count aligned_copy_rate = 375;
  constexpr Count misaligned_copy_rate = 500;
  const Count bytes = bytes_of(type, elements).count();
  // The rate includes a GC200's loads and stores. They are replaced with this machine's.
  const Count overhead =
      scaled(elements, is_aligned ? aligned_copy_rate : misaligned_copy_rate, rate_elements) -
      ceil_div(bytes, vector_word_bytes);
  return rearranging_call() + m_tile.shared(overhead + m_tile.copying(bytes));
}

Cycles ExchangePrices::copying_in_pieces(Bytes bytes, Count piece_bytes) const {
  // PopLibs's fit to 10,000 copies, in worker cycles for `rate_bytes` bytes.
  constexpr Count rate_bytes = 100;
  constexpr Count in_vector_words = 44;
  constexpr Count in_words = 310;
  constexpr Count in_halves = 510;
  const Count narrow = piece_bytes % word_bytes == 0 ? in_words : in_halves;
  const Count rate = piece_bytes % vector_word_bytes == 0 ? in_vector_words : narrow;
  const Count overhead =
      scaled(bytes.count(), rate, rate_bytes) - bytes.count() / vector_word_bytes;
  return rearranging_call() + m_tile.shared(overhead + m_tile.copying(bytes.count()));
}

Cycles ExchangePrices::transposing(Count elements, ElementType type) const {
  // With a GC200's launch these two make a fixed cost of 250 clocks.
  constexpr Cycles supervisor{3};
  constexpr Count set_up_bundles = 39;
  constexpr Count half_rate = 108;
  constexpr Count float_rate = 270;
  const Count rate = size_of(type) >= word_bytes ? float_rate : half_rate;
  return m_tile.launch() + supervisor + m_tile.clocks(set_up_bundles) +
         m_tile.shared(scaled(elements, rate, rate_elements));
}

/// Adds the price of writing out a layout that repeats elements. A tile fetches at most the
/// distinct elements, and then writes its share.
void ExchangePrices::add_expansion(Estimate& estimate, const std::string& phase, const Layout& from,
                                   const Layout& to, ElementType type) const {
  Count distinct = 0;
  for (const Buffer& buffer : from.buffers) {
    distinct += buffer.elements;
  }
  const Count elements = most_on_a_tile(to);
  const Bytes written = bytes_of(type, elements);
  const Bytes fetched = bytes_of(type, std::min(elements, distinct));
  const std::optional<std::size_t> axis = fastest_axis(to);
  const bool is_aligned = !axis || fills(type, to.shape[*axis], vector_word_bytes);
  add_exchange(estimate.cycles, phase, fetched);
  estimate.cycles.add(
      phase, Activity::Rearranging,
      is_aligned ? m_tile.plain_copy(written) : copying_elements(elements, type, false));
  estimate.temp_bytes = std::max(estimate.temp_bytes, written + fetched);
}

void ExchangePrices::add_rearrangement(Estimate& estimate, const std::string& phase,
                                       const Layout& from, const Layout& to, ElementType type,
                                       CostModel model) const {
  if (to.pieces.empty()) {
    return;
  }
  if (repeats_elements(from)) {
    add_expansion(estimate, phase, from, to, type);
    return;
  }
  const Count elements = most_on_a_tile(to);
  const std::optional<std::size_t> source = fastest_axis(from);
  const std::optional<std::size_t> target = fastest_axis(to);
  const bool aligned = !target || fills(type, to.shape[*target], vector_word_bytes);
  Cycles copying = copying_elements(elements, type, aligned);
  const bool transposes = source && target && source != target;
  if (model == CostModel::Corrected) {
    const Bytes piece =
        bytes_of(type, transposes && aligned ? elements_per_vector(type) : common_run(from, to));
    copying = m_fabric->sends_runs_of(piece)
                  ? m_tile.copy_call()
                  : copying_in_pieces(bytes_of(type, elements), piece.count());
  }
  if (transposes) {
    copying += transposing(elements, type);
  }
  add_exchange(estimate.cycles, phase, bytes_of(type, elements));
  estimate.cycles.add(phase, Activity::Rearranging, copying);
  estimate.temp_bytes = std::max(estimate.temp_bytes, bytes_of(type, elements) * 2);
}

}  // namespace tilesim::compiler
