#pragma once

#include <map>

#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/planners/op_plan.hpp"
#include "models/compiler/planners/static_sparse/search.hpp"
#include "models/compiler/planners/static_sparse/shares.hpp"
#include "models/kernels/static_sparse/meta_info.hpp"

namespace tilesim::compiler::static_sparse {

/// One tile's job: a share of the entries, times a part of the batch.
struct TileJob {
  Count tile = 0;  ///< Its position among the layer's tiles.
  Count part = 0;
  const Share* share = nullptr;
  kernels::StaticMetaFormat format;

  Count meta_words() const { return format.words(std::ssize(share->rows), share->entries.size()); }
};

/// The plan of a static `sparse_fc`, and its weights as that plan stores them. The values are in
/// the order of `entries`, and the meta-info is that of each job in turn.
class StaticLayer final : public SparseStorage {
 public:
  /// Throws an InputError if the layer has no plan on the machine.
  StaticLayer(const SparseLayerAttributes& attributes, const Machine& machine);
  // The layer cannot be copied, since its jobs and its tensors' functions point into it.
  StaticLayer(const StaticLayer&) = delete;
  StaticLayer& operator=(const StaticLayer&) = delete;

  std::shared_ptr<const SparseWeights> weights;
  sparse::Layer layer;
  Matrix matrix;
  Partition partition;
  Price price;
  std::vector<Entry> entries;
  std::vector<TileJob> jobs;  ///< By ascending tile, and so part by part.

  Count padded_batch() const { return partition.parts.back().batch.end; }
  Count block_elements() const { return layer.block * layer.block; }
  /// Whether tiles must fetch their values. With only one part, each value is used on one tile and
  /// can stay there.
  bool fetches_values() const { return partition.parts.size() > 1; }
  /// The shares of a part, by ascending tile.
  const std::vector<Share>& shares_of_part(Count part) const;

  void for_each_slot(const std::function<void(Count, Count)>& visit) const override;

 private:
  void deal_entries(Count workers);
  OwnWeight stored_values() const;
  OwnWeight stored_meta_info() const;
  kernels::MetaWords encoded(const TileJob& job) const;

  std::map<Count, std::vector<Share>> m_shares;  ///< The shares, by the number of tiles in a part.
};

/// The facts, notes and advice for the report.
PlanFacts facts_of(const StaticLayer& planned);
std::vector<std::string> notes_on(const StaticLayer& planned);
Remedies usual_remedies();

}  // namespace tilesim::compiler::static_sparse
