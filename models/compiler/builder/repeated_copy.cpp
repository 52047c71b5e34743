#include "models/compiler/builder/repeated_copy.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

#include "models/compiler/builder/router.hpp"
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

/// The copy that fills an overlap from its distinct elements, which lie in a row in `fetched`.
Copy writing_out(Overlap overlap, const Region& fetched, VariableId target) {
  overlap.from_offset = fetched.offset;
  Count distance = 1;
  for (PairedLoop& loop : std::views::reverse(overlap.loops)) {
    if (loop.from_stride != 0) {
      loop.from_stride = distance;
      distance *= loop.count;
    }
  }
  // The target's order has the longest runs.
  std::ranges::sort(overlap.loops, std::greater{}, &PairedLoop::to_stride);
  return copy_of(overlap, fetched.variable, target);
}

}  // namespace

void copy_repeated(Builder& builder, const Tensor& from, const Tensor& to,
                   const std::string& phase) {
  const StorageId storage = builder.temporary_storage("broadcast", Purpose::ExchangeBuffer);
  std::vector<std::optional<VariableId>> buffers(builder.machine().tiles);
  // Sorted by source, as the router needs for multicasts.
  std::map<std::pair<DistinctElements, TileId>, Copy> fetches;
  std::vector<Copy> repeats;
  for_each_overlap(*from.layout, *to.layout, [&](const Overlap& overlap) {
    check_piece_count(repeats.size());
    const TileId tile = to.layout->buffers[overlap.to_buffer].tile;
    const auto [fetch, is_new] = fetches.try_emplace({distinct_elements_of(overlap), tile});
    if (is_new) {
      std::optional<VariableId>& buffer = buffers[index(tile)];
      if (!buffer) {
        buffer = builder.add_variable(tile, from.type, 0, storage);
      }
      const Region source = fetch->first.first.region_in(from);
      fetch->second = {source, builder.extend(*buffer, source.elements())};
    }
    repeats.push_back(writing_out(overlap, fetch->second.to, to.variables[overlap.to_buffer]));
  });
  std::vector<Copy> wave;
  std::ranges::move(std::views::values(fetches), std::back_inserter(wave));
  Router router(builder);
  router.add_wave(std::move(wave));
  std::move(router).emit(phase, phase);
  copy_on_tiles(builder, std::move(repeats), phase);
}

}  // namespace tilesim::compiler
