#include <fmt/core.h>

#include "models/compiler/planners/sparse/sparse_layer.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

std::vector<Count> listed(const sparse::Xyz& xyz) {
  return {xyz.x, xyz.y, xyz.z};
}

std::vector<Count> listed(const sparse::PerDimension& numbers) {
  return {numbers.begin(), numbers.end()};
}

std::vector<Count> start_indices(Count parts, Count extent) {
  std::vector<Count> starts;
  for (Count part = 0; part < parts; ++part) {
    starts.push_back(part * extent);
  }
  return starts;
}

/// Entries that lie in another cell's buckets.
Count spilt_entries(std::span<const sparse::Bucket> buckets, const sparse::Geometry& geometry) {
  Count entries = 0;
  for (Count bucket = 0; bucket < std::ssize(buckets); ++bucket) {
    for (const auto& [cell, rows] : buckets[bucket]) {
      for (const sparse::RowRun& run : rows) {
        entries += cell != bucket / geometry.partition().z ? run.entries.size() : 0;
      }
    }
  }
  return entries;
}

Count spilt_elements(const SparseLayer& sparse) {
  return spilt_entries(sparse.buckets.contents, sparse.buckets.geometry) * sparse.pattern.edge *
         sparse.pattern.edge;
}

Bytes bucket_bytes(const sparse::Geometry& geometry, const sparse::BucketSizes& sizes) {
  return bytes_of(geometry.layer.data, geometry.bucket_elements(sizes.blocks)) +
         bytes_of(sparse::meta_info_type, sizes.words + sizes.gradient_words);
}

Count entries_of_fullest_cell(const sparse::Buckets& buckets) {
  std::vector<Count> by_cell(buckets.geometry.cells());
  for (const sparse::Bucket& bucket : buckets.contents) {
    for (const auto& [cell, rows] : bucket) {
      for (const sparse::RowRun& run : rows) {
        by_cell[cell] += run.entries.size();
      }
    }
  }
  return std::ranges::max(by_cell);
}

/// An oversize with which the pattern was dealt again, to the same partition, and nothing spilt.
/// None if such buckets would be too large for a tile.
std::optional<double> oversize_for_no_spill(const SparseLayer& sparse, const Machine& machine) {
  constexpr Count tenths = 10;
  constexpr Count growth_divisor = 8;
  sparse::Geometry roomier = sparse.buckets.geometry;
  const Count fullest = ceil_div(entries_of_fullest_cell(sparse.buckets), roomier.partition().z);
  const Count mean = std::max<Count>(1, sparse.pattern.entries() / roomier.buckets());
  // The values need this much. Their meta-info may need more.
  for (Count size = std::max(ceil_div(tenths * fullest, mean), tenths);;
       size += ceil_div(size, growth_divisor)) {
    roomier.layer.oversize = static_cast<double>(size - tenths) / tenths;
    const sparse::BucketSizes sizes = roomier.bucket_sizes(machine.exchange.bytes_per_cycle);
    const Bytes temporaries = price_of(roomier, roomier.layer.passes, machine).second;
    if (roomier.layer.oversize > sparse::most_bucket_oversize ||
        bucket_bytes(roomier, sizes) + temporaries + machine.overhead.stack > machine.tile.memory) {
      return std::nullopt;
    }
    const auto contents = sparse::partition(sparse.pattern, roomier, sizes);
    if (contents && spilt_entries(*contents, roomier) == 0) {
      return roomier.layer.oversize;
    }
  }
}

/// More slack would change the plan, so the advice is to keep the partition that it is worked out
/// for. A layer whose batch was padded to find a plan cannot pin one.
std::string against_spills(const SparseLayer& sparse, const Machine& machine) {
  const std::string spills = counted(spilt_elements(sparse), "non-zero") + " spill";
  const std::optional<double> oversize = oversize_for_no_spill(sparse, machine);
  if (!oversize) {
    return spills + ", and buckets that held them would overflow a tile; shuffle the rows";
  }
  if (sparse.layer().batch_multiple > 1) {
    return spills + "; shuffle the rows, or raise bucket_oversize";
  }
  return fmt::format("{}; set bucket_oversize to {}, with partition {}{}", spills, *oversize,
                     bracketed(listed(sparse.buckets.geometry.partition())),
                     sparse.options.rank > 0 ? " and no plan_rank" : "");
}

}  // namespace

PlanFacts facts_of(const SparseLayer& sparse) {
  const sparse::Buckets& buckets = sparse.buckets;
  const sparse::Geometry& geometry = buckets.geometry;
  const sparse::Layer& layer = geometry.layer;
  const sparse::Xyz& parts = geometry.partition();
  std::vector<std::string> methods;
  for (const sparse::Pass pass : sparse::all_passes) {
    if (layer.passes.has(pass)) {
      methods.emplace_back(kernels::sparse_method_names.at(index(geometry.method(pass))));
    }
  }
  const bool shares_meta_info =
      layer.passes.has(sparse::Pass::GradInput) && !layer.has_own_gradient_meta_info();
  const auto& [forward, grad_input, grad_weights] = geometry.mappings;
  PlanFacts facts{
      {"shape", layer.weights_shape()},
      {"groups", layer.groups},
      {"nonzeros", sparse.pattern.elements()},
      {"partition", listed(parts)},
      {"group_split", geometry.group_split()},
      {"grouping", std::vector<Count>{1, layer.block, layer.block, geometry.batch_grain}},
      {"methods", methods},
      {"partials", std::string(name_of(layer.executed_partials()))},
      {"start_indices.x", start_indices(parts.x, geometry.extent().x)},
      {"start_indices.y", start_indices(parts.y, geometry.extent().y)},
      {"start_indices.z", start_indices(parts.z, geometry.extent().z)},
      {"initial_distribution", listed(geometry.initial_distribution)},
      {"mappings.forward", listed(forward.ranks)},
      {"mappings.grad_input", listed(grad_input.ranks)},
      {"mappings.grad_weights", listed(grad_weights.ranks)},
      {"grad_weights_exchange_buckets", geometry.choice.buckets_move},
      {"shared_buckets", shares_meta_info},
      {"nz_per_bucket", geometry.bucket_elements(buckets.planned.blocks)},
      {"meta_info_per_bucket", buckets.planned.words},
      {"grad_input_meta_info_per_bucket",
       shares_meta_info ? buckets.planned.words : buckets.planned.gradient_words},
      {"stored.nz_per_bucket", buckets.elements()},
      {"stored.meta_info_per_bucket", buckets.stored.words + buckets.stored.gradient_words},
      {"overflow", listed(buckets.overflow.reach)},
      {"spilt_nonzeros", spilt_elements(sparse)},
      {"visits", buckets.overflow.visits()},
      {"use_dense", sparse.runs_dense},
      {"cost_model", std::string(name_of(sparse.options.model))}};
  if (sparse.dense_estimate > Cycles(0)) {
    facts.emplace_back("dense_estimate_cycles", sparse.dense_estimate.count());
  }
  return facts;
}

std::vector<std::string> departures_of(const SparseLayer& sparse) {
  if (sparse.runs_dense) {
    return {fmt::format(
        "runs as dense products, planned at {}{}", counted(sparse.dense_estimate.count(), "cycle"),
        sparse.options.model == CostModel::Vendor ? "; the estimate stays the sparse plan's" : "")};
  }
  const sparse::Buckets& buckets = sparse.buckets;
  const sparse::Geometry& geometry = buckets.geometry;
  std::vector<std::string> notes;
  if (const Count padded = geometry.grains.z * geometry.batch_grain;
      padded != sparse.layer().size.z) {
    notes.push_back(
        fmt::format("the batch is padded from {} to {}", sparse.layer().size.z, padded));
  }
  if (sparse.pattern.entries() == 0) {
    notes.emplace_back("the matrix has no non-zeros, and is planned as if it had one block");
  }
  if (buckets.stored != buckets.planned) {
    notes.push_back(fmt::format("the buckets are enlarged from {} to {} bytes to hold the pattern",
                                with_commas(bucket_bytes(geometry, buckets.planned).count()),
                                with_commas(bucket_bytes(geometry, buckets.stored).count())));
  }
  return notes;
}

Remedies remedies_for(const SparseLayer& sparse, const Machine& machine) {
  Remedies remedies;
  if (sparse.runs_dense) {
    return remedies;
  }
  const std::string for_spills = spilt_elements(sparse) > 0 ? against_spills(sparse, machine) : "";
  remedies.at(index(Activity::Propagation)) = for_spills;
  remedies.at(index(Activity::Sync)) =
      for_spills.empty() ? "each exchange and loop test syncs, which a larger batch would hide"
                         : for_spills;
  remedies.at(index(Activity::Imbalance)) =
      "some cells are fuller than others; shuffle the rows, or pin larger cells";
  remedies.at(index(Activity::Rearranging)) =
      "copies are not priced; leave inputs on mapping: auto, or pin fewer tiles";
  remedies.at(index(Activity::Exchange)) =
      "latency and waiting are not priced; pin fewer tiles, or an even first split";
  remedies.at(index(Activity::Kernels)) =
      "the kernels' set-up is priced too low; compare the runners-up, with plan_rank";
  return remedies;
}

}  // namespace tilesim::compiler
