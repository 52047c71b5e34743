#include "models/compiler/builder/repeated_copy.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <vector>

#include "models/compiler/builder/router.hpp"
#include "models/core/stretches.hpp"
#include "models/program/tensor.hpp"
#include "models/tensor/overlap.hpp"

namespace tilesim::compiler {
namespace {

/// The source elements of an overlap, each once.
struct DistinctElements {
  Count buffer = 0;
  Count offset = 0;
  std::vector<std::pair<Count, Count>> counts_and_strides{};

  auto operator<=>(const DistinctElements&) const = default;

  Region region_in(const Tensor& tensor) const {
    std::vector<Loop> nest;
    for (const auto& [count, stride] : counts_and_strides) {
      nest.push_back({count, stride});
    }
    return Region::strided(tensor.variables[buffer], offset, nest);
  }
};

DistinctElements distinct_elements_of(const Overlap& overlap) {
  DistinctElements elements{overlap.from_buffer, overlap.from_offset};
  for (const PairedLoop& loop : overlap.loops) {
    if (loop.from_stride != 0) {
      elements.counts_and_strides.emplace_back(loop.count, loop.from_stride);
    }
  }
  return elements;
}

DistinctElements whole_buffer_of(const Overlap& overlap, const Layout& from) {
  return {overlap.from_buffer, 0, {{from.buffers[overlap.from_buffer].elements, 1}}};
}

/// Whether each tile should fetch the whole of any buffer that it needs a part of. The senders then
/// pack nothing, and send each buffer once. That pays if the excess takes less time than packing.
bool is_better_fetched_whole(std::span<const Overlap> overlaps, const Tensor& from,
                             const Layout& to) {
  std::set<std::pair<TileId, Count>> buffers;
  std::set<std::pair<TileId, DistinctElements>> parts;
  std::map<TileId, Count> excess;
  for (const Overlap& overlap : overlaps) {
    const TileId tile = to.buffers[overlap.to_buffer].tile;
    if (buffers.emplace(tile, overlap.from_buffer).second) {
      excess[tile] += from.layout->buffers[overlap.from_buffer].elements;
    }
    if (const auto [part, is_new] = parts.emplace(tile, distinct_elements_of(overlap)); is_new) {
      // Packing a byte takes at least as long as sending another.
      const Region region = part->second.region_in(from);
      excess[tile] -= region.elements() * (region.is_whole(from.type, vector_word_bytes) ? 1 : 2);
    }
  }
  return std::ranges::all_of(std::views::values(excess), [&](Count elements) {
    return elements * size_of(from.type) <= most_excess_fetched.count();
  });
}

/// Deals multicasts into waves whose sets of receivers do not overlap. Neighbouring buffers have
/// receivers in common, so in their own order each would wait for the one before.
std::vector<std::vector<Copy>> in_disjoint_waves(std::vector<Copy> copies, const Builder& builder) {
  std::vector<std::vector<Copy>> waves;
  std::vector<std::vector<bool>> is_receiving;
  const auto receiver_of = [&](const Copy& copy) { return index(builder[copy.to.variable].tile); };
  for_each_stretch(std::span(copies), &Copy::from, [&](std::span<Copy> multicast) {
    const auto has_room = [&](const std::vector<bool>& taken) {
      return std::ranges::none_of(multicast,
                                  [&](const Copy& copy) { return taken[receiver_of(copy)]; });
    };
    const Count wave = std::ranges::find_if(is_receiving, has_room) - is_receiving.begin();
    if (wave == std::ssize(waves)) {
      waves.emplace_back();
      is_receiving.emplace_back(builder.machine().tiles);
    }
    for (Copy& copy : multicast) {
      is_receiving[wave][receiver_of(copy)] = true;
      waves[wave].push_back(std::move(copy));
    }
  });
  return waves;
}

/// The same overlap, once its distinct elements have been gathered into a row.
Overlap in_a_row(Overlap overlap) {
  overlap.from_offset = 0;
  Count distance = 1;
  for (PairedLoop& loop : std::views::reverse(overlap.loops)) {
    if (loop.from_stride != 0) {
      loop.from_stride = distance;
      distance *= loop.count;
    }
  }
  return overlap;
}

/// The copy that fills an overlap from what its tile has fetched.
Copy writing_out(Overlap overlap, const Region& fetched, VariableId target) {
  overlap.from_offset += fetched.offset;
  // The target's order has the longest runs.
  std::ranges::sort(overlap.loops, std::greater{}, &PairedLoop::to_stride);
  return copy_of(overlap, fetched.variable, target);
}

}  // namespace

void copy_repeated(Builder& builder, const Tensor& from, const Tensor& to,
                   const std::string& phase) {
  std::vector<Overlap> overlaps;
  Overlaps(*from.layout, *to.layout).for_each([&](const Overlap& overlap) {
    check_piece_count(overlaps.size());
    overlaps.push_back(overlap);
  });
  const bool is_whole = is_better_fetched_whole(overlaps, from, *to.layout);
  const StorageId storage = builder.temporary_storage("broadcast", Purpose::ExchangeBuffer);
  std::vector<std::optional<VariableId>> buffers(builder.machine().tiles);
  // Sorted by source, as the router needs for multicasts.
  std::map<std::pair<DistinctElements, TileId>, Copy> fetches;
  std::vector<Copy> repeats;
  for (const Overlap& overlap : overlaps) {
    const TileId tile = to.layout->buffers[overlap.to_buffer].tile;
    const VariableId target = to.variables[overlap.to_buffer];
    if (from.layout->buffers[overlap.from_buffer].tile == tile) {
      repeats.push_back(writing_out(overlap, {from.variables[overlap.from_buffer], 0, 0}, target));
      continue;
    }
    const auto [fetch, is_new] = fetches.try_emplace(
        {is_whole ? whole_buffer_of(overlap, *from.layout) : distinct_elements_of(overlap), tile});
    if (is_new) {
      std::optional<VariableId>& buffer = buffers[index(tile)];
      if (!buffer) {
        buffer = builder.add_variable(tile, from.type, 0, storage);
      }
      const Region source = fetch->first.first.region_in(from);
      fetch->second = {source, builder.extend(*buffer, source.elements())};
      fetch->second.padded = true;  // The next fetch starts on a new vector word.
    }
    repeats.push_back(
        writing_out(is_whole ? overlap : in_a_row(overlap), fetch->second.to, target));
  }
  std::vector<Copy> copies;
  std::ranges::move(std::views::values(fetches), std::back_inserter(copies));
  Router router(builder);
  if (is_whole) {
    for (std::vector<Copy>& wave : in_disjoint_waves(std::move(copies), builder)) {
      router.add_wave(std::move(wave));
    }
  } else {
    router.add_wave(std::move(copies));
  }
  std::move(router).emit(phase, phase);
  copy_on_tiles(builder, std::move(repeats), phase);
}

}  // namespace tilesim::compiler
