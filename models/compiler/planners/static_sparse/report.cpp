#include <fmt/core.h>

#include "models/compiler/planners/static_sparse/static_layer.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

/// The size of one interval of each item.
template <class Item>
std::vector<Count> sizes_of(const std::vector<Item>& items, Interval Item::* member) {
  std::vector<Count> sizes;
  sizes.reserve(items.size());
  for (const Item& item : items) {
    sizes.push_back((item.*member).size());
  }
  return sizes;
}

Count most_entries_on_a_tile(const StaticLayer& planned) {
  Count most = 0;
  for (const TileJob& job : planned.jobs) {
    most = std::max(most, job.share->entries.size());
  }
  return most;
}

}  // namespace

PlanFacts facts_of(const StaticLayer& planned) {
  const auto& [split, parts, bands] = planned.partition;
  const Matrix& matrix = planned.matrix;
  return {{"static", true},
          {"shape", planned.layer.weights_shape()},
          {"groups", planned.layer.groups},
          {"nonzeros", matrix.pattern.elements()},
          {"block", planned.layer.block},
          {"partition", std::vector<Count>{split.parts, split.bands}},
          {"partials", std::string(name_of(planned.layer.data))},
          {"parts.batch", sizes_of(parts, &Part::batch)},
          {"parts.tiles", sizes_of(parts, &Part::tiles)},
          {"bands.columns", sizes_of(bands, &Band::columns)},
          {"bands.entries", sizes_of(bands, &Band::entries)},
          {"bands.tiles", tiles_by_band(bands, parts.front().tiles.size()).value()},
          {"pruned.rows", matrix.pattern.rows() - matrix.unpruned_rows},
          {"pruned.columns", matrix.all_columns() - matrix.unpruned_columns},
          {"tiles_used", std::ssize(planned.jobs)},
          {"most_entries_per_tile", most_entries_on_a_tile(planned)},
          {"resident_values", !planned.fetches_values()},
          {"cost_model", std::string(name_of(CostModel::Vendor))}};
}

std::vector<std::string> notes_on(const StaticLayer& planned) {
  std::vector<std::string> notes;
  if (planned.padded_batch() != planned.layer.size.z) {
    notes.push_back(fmt::format("the batch is padded from {} to {}", planned.layer.size.z,
                                planned.padded_batch()));
  }
  if (planned.jobs.empty()) {
    notes.emplace_back("the matrix has no non-zeros, so the result is only cleared");
  }
  return notes;
}

Remedies usual_remedies() {
  Remedies advice;
  advice.at(index(Activity::Sync)) = "each exchange syncs, which a larger batch would hide";
  advice.at(index(Activity::Imbalance)) =
      "bands take whole pairs of tiles; pin a partition whose bands share a part's pairs evenly";
  advice.at(index(Activity::Rearranging)) =
      "copies are not priced; leave inputs on mapping: auto, or feed it from a static layer";
  advice.at(index(Activity::Exchange)) =
      "multicasts are priced as if they reached whole pairs of tiles; try the next plan_rank";
  advice.at(index(Activity::Kernels)) =
      "the kernels are priced for a uniform pattern; compare the runners-up, with plan_rank";
  return advice;
}

}  // namespace tilesim::compiler::static_sparse
