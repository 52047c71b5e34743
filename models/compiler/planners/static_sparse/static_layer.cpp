#include "models/compiler/planners/static_sparse/static_layer.hpp"

#include <fmt/core.h>

#include "models/compiler/planners/sparse/buckets.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

/// Throws an InputError if an exchange would be too large. Each column that a tile fetches, and
/// each row that it sends, counts as one part.
void check_exchange_sizes(std::span<const TileJob> jobs) {
  Count rows = 0;
  Count columns = 0;
  for (const TileJob& job : jobs) {
    rows += std::ssize(job.share->rows);
    columns += std::ssize(job.share->columns);
  }
  if (std::max(rows, columns) > limits::parts_of_one_op) {
    throw InputError(fmt::format("its tiles exchange {} in all, which is past the limit of {}",
                                 rows > columns ? counted(rows, "row") : counted(columns, "column"),
                                 with_commas(limits::parts_of_one_op)),
                     "use larger blocks or a smaller batch, or leave static out");
  }
}

}  // namespace

StaticLayer::StaticLayer(const SparseLayerAttributes& attributes, const Machine& machine)
    : weights(attributes.weights), layer(attributes.layer), matrix(weights->pattern) {
  PricedPartition chosen = choose_partition(layer, attributes.options, matrix, machine);
  partition = std::move(chosen.partition);
  price = chosen.price;
  deal_entries(machine.tile.workers);
  check_exchange_sizes(jobs);
  tensors = {stored_values(), stored_meta_info(), {}};
}

const std::vector<Share>& StaticLayer::shares_of_part(Count part) const {
  return m_shares.at(partition.parts[part].tiles.size());
}

void StaticLayer::for_each_slot(const std::function<void(Count, Count)>& visit) const {
  Count slot = 0;
  for (const Entry& entry : entries) {
    for (Count element = 0; element < block_elements(); ++element) {
      visit(entry.in_pattern * block_elements() + element, slot++);
    }
  }
}

void StaticLayer::deal_entries(Count workers) {
  entries = entries_by_band(matrix, partition.bands);
  for (Count part = 0; part < std::ssize(partition.parts); ++part) {
    const auto& [batch, tiles] = partition.parts[part];
    if (!m_shares.contains(tiles.size())) {
      m_shares[tiles.size()] =
          shares_of(entries, partition.bands, tiles.size(), matrix.all_columns());
    }
    const kernels::StaticMetaFormat format{{layer.data, layer.block}, batch.size(), workers};
    for (const Share& share : shares_of_part(part)) {
      jobs.push_back({tiles.begin + share.tile, part, &share, format});
    }
  }
}

OwnWeight StaticLayer::stored_values() const {
  // Tiles fetch whole vectors.
  const Count grain = fetches_values() ? lanes_of(layer.data) : 1;
  const TensorType type{{round_up(matrix.pattern.elements(), grain)}, layer.data};
  const auto values = [this, type] {
    Array array(type);
    for_each_slot([&](Count element, Count slot) { array.set(slot, weights->value(element)); });
    return array;
  };
  return jobs.empty() ? OwnWeight{} : OwnWeight{type, values};
}

OwnWeight StaticLayer::stored_meta_info() const {
  Count words = 0;
  for (const TileJob& job : jobs) {
    words += job.meta_words();
  }
  const TensorType type{{words}, sparse::meta_info_type};
  const auto values = [this, type] {
    Array array(type);
    auto end = array.bytes().begin();
    for (const TileJob& job : jobs) {
      const kernels::MetaWords own = encoded(job);
      end = std::ranges::copy(std::as_bytes(std::span(own)), end).out;
    }
    return array;
  };
  return jobs.empty() ? OwnWeight{} : OwnWeight{type, values};
}

kernels::MetaWords StaticLayer::encoded(const TileJob& job) const {
  const Share& share = *job.share;
  const auto& [kernel, batch, workers] = job.format;
  kernels::StaticMetaInfo info{
      kernels::worker_shares(kernel, share.row_sizes, batch, workers), share.row_sizes, {}};
  for (const Entry& entry : std::span(entries).subspan(share.entries.begin, share.entries.size())) {
    info.columns.push_back(std::ranges::lower_bound(share.columns, Count{entry.column}) -
                           share.columns.begin());
  }
  return job.format.encode(info);
}

}  // namespace tilesim::compiler::static_sparse
