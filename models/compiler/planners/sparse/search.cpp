#include "models/compiler/planners/sparse/search.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "models/compiler/planners/plan_rank.hpp"
#include "models/compiler/planners/search_helpers.hpp"
#include "models/core/errors.hpp"
#include "models/core/wording.hpp"
#include "models/fabric/fabric.hpp"

namespace tilesim::compiler::sparse {
namespace {

/// The partitions that divide the batch evenly and leave no part empty, within the tiles.
std::vector<Xyz> even_partitions(const Xyz& grains, Count tiles) {
  std::vector<Xyz> partitions;
  const std::vector<Count> x_splits = useful_splits(grains.x, tiles);
  const std::vector<Count> y_splits = useful_splits(grains.y, tiles);
  for (Count z = 1; z <= std::min(grains.z, tiles); ++z) {
    if (grains.z % z != 0) {
      continue;
    }
    for (const Count x : x_splits) {
      for (auto y = y_splits.begin(); y != y_splits.end() && x * *y * z <= tiles; ++y) {
        partitions.push_back({x, *y, z});
      }
    }
  }
  return partitions;
}

/// The tiles that each group may use. A layer that is only priced is allowed one in any case.
Count tiles_per_group(const Layer& layer, const Machine& machine) {
  return std::max<Count>(machine.tiles / layer.groups, layer.priced_only ? 1 : 0);
}

/// Every feasible candidate. Of two that cost the same, the earlier is chosen.
std::vector<Choice> feasible_choices(const Layer& layer, const Options& options,
                                     const Machine& machine) {
  const Count tiles = tiles_per_group(layer, machine);
  std::vector<Choice> choices;
  for (const bool on_amp : {false, true}) {
    const Xyz grains = Geometry(layer, {{}, on_amp}, machine.tile.workers).grains;
    const std::vector<Xyz> partitions =
        options.partition ? std::vector{*options.partition} : even_partitions(grains, tiles);
    for (const bool move : {false, true}) {
      const bool searched = !move || options.planned.has(Pass::GradWeights);
      if ((on_amp && layer.block == 1) ||
          !(options.buckets_move ? move == *options.buckets_move : searched)) {
        continue;
      }
      for (const Xyz& partition : partitions) {
        const Choice choice{partition, on_amp, move};
        if (partition.product() <= tiles &&
            Geometry(layer, choice, machine.tile.workers).is_feasible()) {
          choices.push_back(choice);
        }
      }
    }
  }
  return choices;
}

[[noreturn]] void refuse_groups(const Layer& layer, const Machine& machine) {
  throw InputError(fmt::format("each of the {} needs a tile of its own, and the layer has {}",
                               counted(layer.groups, "group"), counted(machine.tiles, "tile")),
                   "use more tiles, split the groups among several layers, or set use_dense: true")
      .as_capacity_error();
}

[[noreturn]] void refuse_partition(const Layer& layer, const Xyz& parts, const Machine& machine) {
  const Geometry geometry(layer, {parts}, machine.tile.workers);
  const auto refuse = [&](const std::string& problem, const std::string& remedy) {
    return InputError(fmt::format("partition [{}, {}, {}] {}", parts.x, parts.y, parts.z, problem),
                      remedy);
  };
  if (const Count tiles = tiles_per_group(layer, machine); parts.product() > tiles) {
    const std::string for_each_group =
        layer.groups > 1 ? " for each of " + counted(layer.groups, "group") : "";
    throw refuse("needs " + counted(parts.product(), "tile") + for_each_group,
                 "keep its product within " + with_commas(tiles));
  }
  // The advice corrects all three axes, so that the next try is not refused for another.
  const Xyz valid{ceil_div(geometry.grains.x, geometry.per_tile.x),
                  ceil_div(geometry.grains.y, geometry.per_tile.y),
                  std::gcd(geometry.grains.z, parts.z)};
  const std::string use_valid = fmt::format("use [{}, {}, {}]", valid.x, valid.y, valid.z);
  if (valid.z < parts.z) {
    throw refuse(
        fmt::format("does not divide the batch's {} evenly", counted(geometry.grains.z, "grain")),
        use_valid);
  }
  if (valid.x < parts.x || valid.y < parts.y) {
    throw refuse("leaves a part empty", use_valid);
  }
  throw refuse("gives a tile more than its 16-bit offsets can reach",
               "keep a tile within 65,536 rows and 64 KiB of input")
      .as_capacity_error();
}

/// Refuses a layer in which, however it is split, a tile has more rows or more input than a 16-bit
/// offset can address.
[[noreturn]] void refuse_offsets(Layer layer, const Options& options, const Machine& machine) {
  const Count batch = layer.size.z;
  const Count need = ceil_div(bytes_of(layer.data, checked_product(layer.size.y, batch)).count(),
                              tiles_per_group(layer, machine));
  std::string remedy = "use more tiles";
  for (Count slices = 2; layer.size.z > 1; slices *= 2) {
    layer.size.z = ceil_div(batch, slices);
    if (!feasible_choices(layer, options, machine).empty()) {
      // run.batch_serialization would not help: the whole batch is planned before it is sliced.
      remedy += fmt::format(", or give it a batch of {}", layer.size.z);
      break;
    }
  }
  throw InputError(
      fmt::format(
          "no plan keeps a bucket's 16-bit offsets within their limit of {}: on {}, one would have "
          "over that many rows or bytes of input, and the input alone is {} a tile",
          with_commas(kernels::largest_meta_word), counted(machine.tiles, "tile"),
          counted(need, "byte")),
      remedy + ", or set use_dense: true")
      .as_capacity_error();
}

}  // namespace

PassPricer vendor_pricer(const Machine& machine) {
  return [&machine](const Geometry& geometry, Pass pass) {
    return price_of(geometry,
                    geometry.bucket_sizes(fabric::make_fabric(machine)->port_width().count()), pass,
                    machine);
  };
}

Price price_of(const Geometry& geometry, const Passes& passes, const Machine& machine) {
  return price_of(geometry, passes, vendor_pricer(machine));
}

Price price_of(const Geometry& geometry, const Passes& passes, const PassPricer& pricer) {
  Price total;
  for (const Pass pass : all_passes) {
    if (passes.has(pass)) {
      const PassPrice price = pricer(geometry, pass);
      total = {total.first + price.total(), std::max(total.second, price.temp_bytes)};
    }
  }
  return total;
}

std::vector<Bytes> memory_bounds(double proportion, Bytes memory) {
  const Count first = bytes_allowed(proportion, memory).count();
  std::vector<Bytes> bounds;
  for (Bytes bound(std::max<Count>(first, 1)); bound < memory * 2; bound = bound * 2) {
    bounds.push_back(bound);
  }
  bounds.emplace_back(INT64_MAX);
  return bounds;
}

Layer padded_to_fit(const Layer& layer, const Options& options, const Machine& machine) {
  constexpr Count least_grains_per_padding = 8;
  const Count workers = machine.tile.workers;
  const auto has_plan = [&](const Layer& padded) {
    return std::ranges::any_of(
        feasible_choices(padded, options, machine), [&](const Choice& choice) {
          const Bytes bytes = price_of({padded, choice, workers}, options.planned, machine).second;
          return bytes + machine.overhead.stack <= machine.tile.memory;
        });
  };
  const Count grains = Geometry(layer, {}, workers).grains.z;
  for (Layer padded = layer;
       !options.partition && padded.batch_multiple * least_grains_per_padding <= grains;
       padded.batch_multiple *= 2) {
    if (has_plan(padded)) {
      return padded;
    }
  }
  return layer;
}

Choice choose(const Layer& layer, const Options& options, const Machine& machine,
              const PassPricer& pricer) {
  if (tiles_per_group(layer, machine) == 0) {
    refuse_groups(layer, machine);
  }
  const std::vector<Choice> choices = feasible_choices(layer, options, machine);
  if (choices.empty() && options.partition) {
    refuse_partition(layer, *options.partition, machine);
  }
  if (choices.empty()) {
    refuse_offsets(layer, options, machine);
  }
  std::vector<std::pair<Price, std::size_t>> ranked;
  Bytes least(INT64_MAX);
  for (const Choice& choice : choices) {
    ranked.emplace_back(price_of({layer, choice, machine.tile.workers}, options.planned, pricer),
                        ranked.size());
    least = std::min(least, ranked.back().first.second);
  }
  const std::vector<Bytes> bounds = memory_bounds(options.memory_proportion, machine.tile.memory);
  // A doubled bound may exceed the tile, so the corrected model instead allows an eighth more than
  // the smallest plan needs.
  constexpr Count slack_parts = 8;
  const Bytes bound = options.model == CostModel::Vendor || least <= bounds.front()
                          ? *std::ranges::lower_bound(bounds, least)
                          : least + Bytes(least.count() / slack_parts);
  std::erase_if(ranked, [&](const auto& plan) { return plan.first.second > bound; });
  if (options.rank >= std::ssize(ranked)) {
    refuse_plan_rank(options.rank, std::ssize(ranked));
  }
  std::ranges::nth_element(ranked, ranked.begin() + options.rank);
  return choices[ranked[options.rank].second];
}

}  // namespace tilesim::compiler::sparse
