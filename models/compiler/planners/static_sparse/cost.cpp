#include "models/compiler/planners/static_sparse/cost.hpp"

#include <cmath>

#include "models/compiler/planners/sparse/cost.hpp"
#include "models/kernels/static_sparse/meta_info.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

Count ceiling(double number) {
  return static_cast<Count>(std::ceil(number));
}

/// The probability that at least one of `places` places has an entry.
double chance_of_any(double density, Count places) {
  return 1 - std::pow(1 - density, static_cast<double>(places));
}

/// The mean number of successes in some trials, plus one standard deviation.
double generous_count(double chance, Count trials) {
  const double mean = chance * static_cast<double>(trials);
  return mean + std::ceil(std::sqrt(mean * (1 - chance)));
}

/// A generous estimate of how many lines have an entry, if each has one with this chance.
Count lines_touched(double chance, Count lines) {
  return std::clamp<Count>(ceiling(generous_count(chance, lines)), 1, lines);
}

}  // namespace

Estimate Price::estimate() const {
  Estimate result{.cycles = {}, .temp_bytes = temp_bytes};
  result.cycles.add(sparse::phase::exchange, Activity::Exchange, fetch_inputs + fetch_values);
  result.cycles.add(sparse::phase::multiply, Activity::Kernels, multiply);
  result.cycles.add(sparse::phase::reduce, Activity::Exchange, exchange_partials);
  result.cycles.add(sparse::phase::reduce, Activity::Kernels, reduce);
  result.cycles.add(sparse::phase::reduce, Activity::Rearranging, place_result);
  return result;
}

Cycles kernel_price(const kernels::StaticKernel& kernel, const WorkerLoad& load,
                    const TilePrices& tile) {
  const Count entries = load.rows * load.row_size;
  const Count streaming = entries * kernel.streaming_cycles(load.batch);
  const Count overhead = kernel.worker_loop(load.batch).cycles(load.rows, entries) - streaming;
  const Count streamed = streaming * vector_word_bytes;
  if (kernel.block == 1) {
    return tile.clocks(overhead + tile.streaming(streamed));
  }
  const Count values = entries * kernel.block * kernel.block;
  const Count supervisor = kernels::StaticKernel::block_supervisor_loop.cycles(load.rows, entries) +
                           tile.loading(values * size_of(kernel.data));
  const Count multiplying = tile.multiplying(kernel.matrix_mode(), values * load.batch);
  return Cycles(supervisor) + tile.clocks(overhead + std::max(tile.loading(streamed), multiplying));
}

Pricer::Pricer(const sparse::Layer& layer, const Matrix& matrix, const Machine& machine)
    : m_matrix(matrix),
      m_kernel{layer.data, layer.block},
      m_tile(machine.tile),
      m_exchange(machine),
      m_result_per_tile(
          bytes_of(layer.data, checked_product(layer.outputs(), layer.size.z)).count() /
          machine.tiles) {}

std::optional<Price> Pricer::price(const Partition& partition) const {
  if (partition.bands.empty()) {
    return Price{.place_result = Cycles(m_result_per_tile.count())};
  }
  const std::optional<Price> first = price_of_part(partition, partition.parts.front());
  const std::optional<Price> last = price_of_part(partition, partition.parts.back());
  if (!first || !last) {
    return std::nullopt;
  }
  Price slower = first->total() < last->total() ? *last : *first;
  slower.temp_bytes = std::max(first->temp_bytes, last->temp_bytes);
  return slower;
}

std::optional<Price> Pricer::price_of_part(const Partition& partition, const Part& part) const {
  const std::vector<Band>& bands = partition.bands;
  const std::optional<std::vector<Count>> tiles = tiles_by_band(bands, part.tiles.size());
  if (!tiles) {
    return std::nullopt;
  }
  const kernels::StaticMetaFormat format{m_kernel, part.batch.size(), m_tile.workers()};
  const auto entries_per_tile = [&](std::size_t band) {
    return ceil_div(bands[band].entries.size(), (*tiles)[band]);
  };
  std::size_t busiest = 0;
  for (std::size_t band = 0; band < bands.size(); ++band) {
    if (!format.addresses(bands[band].columns.size())) {
      return std::nullopt;
    }
    busiest = entries_per_tile(band) > entries_per_tile(busiest) ? band : busiest;
  }
  return price_of_tile(expected_tile(bands[busiest], (*tiles)[busiest], partition.split.bands),
                       part.batch.size(), partition.parts.size() > 1);
}

Pricer::ExpectedTile Pricer::expected_tile(const Band& band, Count tiles, Count bands) const {
  const double density = m_matrix.density();
  const Count rows = ceil_div(m_matrix.unpruned_rows, tiles);
  const Count width = band.columns.size();
  const Count columns = rows > 1
                            ? width
                            : std::min(m_matrix.unpruned_columns,
                                       ceiling(static_cast<double>(band.entries.size()) / density));
  const double row_chance = chance_of_any(density, columns);
  const double depth =
      generous_count(row_chance, bands) * static_cast<double>(width) / static_cast<double>(columns);
  return {.entries = ceil_div(band.entries.size(), tiles),
          .rows = lines_touched(row_chance, rows),
          .columns = lines_touched(chance_of_any(density, rows), columns),
          .spanned_columns = columns,
          .depth = std::max<Count>(ceiling(depth), 1)};
}

Price Pricer::price_of_tile(const ExpectedTile& tile, Count batch, bool fetches_values) const {
  const Bytes line = bytes_of(m_kernel.data, batch * m_kernel.block);
  const Bytes inputs = line * tile.columns;
  const Bytes values = bytes_of(m_kernel.data, tile.entries * m_kernel.block * m_kernel.block);
  const Bytes partials = line * tile.rows;
  const Bytes received(scaled_up(partials.count(), tile.depth - 1, tile.depth));
  const Count multicast =
      ceil_div(m_exchange.streaming(inputs).count(), m_exchange.fabric().neighbour_speedup());
  return {.fetch_inputs = Cycles(scaled(multicast, tile.spanned_columns, tile.columns)),
          .fetch_values = fetches_values ? m_exchange.streaming(values) : Cycles(0),
          .multiply = multiplying(tile, batch, partials),
          .exchange_partials = m_exchange.streaming(received),
          .reduce = tile.depth > 1 ? reducing(partials, tile.depth) : Cycles(0),
          .place_result = Cycles(m_result_per_tile.count()),
          .temp_bytes = std::max(inputs + values + partials, partials + received)};
}

Cycles Pricer::multiplying(const ExpectedTile& tile, Count batch, Bytes partials) const {
  WorkerLoad load{tile.rows, ceil_div(tile.entries, tile.rows), batch};
  Count& divided = m_kernel.block == 1 ? load.rows : load.batch;
  divided = ceil_div(divided, m_tile.workers());
  const Count stores = m_tile.storing(ceil_div(partials.count(), m_tile.workers()));
  const Count clearing = m_kernel.clears_partials() ? kernels::clearing_bundles + stores : 0;
  return m_tile.clocks(clearing) + kernel_price(m_kernel, load, m_tile);
}

Cycles Pricer::reducing(Bytes partials, Count depth) const {
  constexpr Count entry_bundles = 16;
  constexpr Count half_vector_bundles = 13;
  constexpr Count float_vector_bundles = 10;
  constexpr Count vector_bytes = 2 * vector_word_bytes;
  const Count vectors = ceil_div(partials.count(), depth * vector_bytes * m_tile.workers());
  const Count set_up =
      m_kernel.data == ElementType::Half ? half_vector_bundles : float_vector_bundles;
  return m_tile.clocks(entry_bundles + vectors * (depth + set_up));
}

}  // namespace tilesim::compiler::static_sparse
