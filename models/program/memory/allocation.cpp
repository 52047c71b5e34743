#include "models/program/memory/allocation.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "models/core/parallel.hpp"
#include "models/program/memory/arena.hpp"
#include "models/program/memory/overheads.hpp"

namespace tilesim {
namespace {

Category category_of(Purpose purpose) {
  switch (purpose) {
    case Purpose::ExchangeBuffer:
      return Category::ExchangeBuffers;
    case Purpose::HostBuffer:
      return Category::HostBuffers;
    default:
      return Category::Temporary;
  }
}

/// Adds a variable to a block, and returns its offset. A block is a storage's variables on one
/// tile, which lie together, each aligned to a vector word.
Count add_to_block(Count& block_bytes, const Variable& variable) {
  const Count start = round_up(block_bytes, vector_word_bytes);
  block_bytes = checked_sum(start, variable.bytes().count());
  return start;
}

/// The size of a table's block on each tile, up to the last tile that has one.
std::vector<Count> blocks_of(const VariableTable& variables) {
  if (variables.empty()) {
    return {};
  }
  std::vector<Count> by_tile(index(std::ranges::max(variables, {}, &Variable::tile).tile) + 1);
  for (const Variable& variable : variables) {
    add_to_block(by_tile[index(variable.tile)], variable);
  }
  return by_tile;
}

/// A storage, as the allocator sees it.
struct LiveRange {
  Lifetime life;
  StorageId storage{};
  Purpose purpose{};
  OwnerId owner{};
  std::span<const Count> blocks;

  Bytes bytes_on(Count tile) const { return Bytes(tile < std::ssize(blocks) ? blocks[tile] : 0); }
};

/// Orders by start of life, and then longest-lived first, so that short-lived neighbours free one
/// contiguous gap.
bool is_placed_before(const LiveRange& a, const LiveRange& b) {
  return std::tie(a.life.first, b.life.last, a.storage) <
         std::tie(b.life.first, a.life.last, b.storage);
}

/// The storages that a program uses, in the order in which they are placed.
class LiveRanges {
 public:
  LiveRanges(const Program& program, const Liveness& liveness) {
    for (Count i = 0; i < std::ssize(program.storages); ++i) {
      const Storage& storage = program.storages[i];
      if (!liveness.of_storages[i].is_used()) {
        continue;
      }
      const auto [entry, is_new] = m_blocks.try_emplace(storage.variables.get());
      if (is_new) {
        entry->second = blocks_of(*storage.variables);
      }
      m_ranges.push_back({liveness.of_storages[i], id_at<StorageId>(i), storage.purpose,
                          storage.owner, entry->second});
    }
    std::ranges::sort(m_ranges, is_placed_before);
  }

  std::span<const LiveRange> in_order() const { return m_ranges; }

  /// Those that have a block on any of these tiles. Most small tensors have none.
  std::vector<LiveRange> on(Interval tiles) const {
    std::vector<LiveRange> present;
    for (const LiveRange& range : m_ranges) {
      const Interval own = intersection(tiles, {0, std::ssize(range.blocks)});
      if (!own.empty() && std::ranges::max(range.blocks.subspan(own.begin, own.size())) > 0) {
        present.push_back(range);
      }
    }
    return present;
  }

 private:
  std::map<const VariableTable*, std::vector<Count>> m_blocks;
  std::vector<LiveRange> m_ranges;
};

/// Places the blocks of one tile at a time. Tensors fill the memory from its start and temporaries
/// from its end, so that long-lived data do not fragment the space of short-lived data.
class TileAllocator {
 public:
  struct Block {
    const LiveRange* range = nullptr;
    Bytes bytes;
    Count address = 0;  ///< Until the tile is done, a negative one counts back from the end.
  };

  TileAllocator(std::span<const LiveRange> ranges, Lifetime whole_program, Count owners)
      : m_ranges(ranges),
        m_whole_program(whole_program),
        m_rooms(ranges.size()),
        m_owner_bytes(owners),
        m_most_by_owner(owners),
        m_spans(whole_program.last + 1) {
    for (const LiveRange& range : ranges) {
      if (range.life != whole_program) {
        m_by_last_moment.push_back(&range);
      }
    }
    std::ranges::sort(m_by_last_moment, {},
                      [](const LiveRange* range) { return range->life.last; });
  }

  /// For each owner, the most bytes of temporaries on any tile placed so far.
  std::span<const Bytes> most_by_owner() const { return m_most_by_owner; }
  /// For each moment, the widest span on any tile placed so far.
  std::span<const Bytes> spans() const { return m_spans; }
  /// The blocks of the tile that was placed last.
  std::span<const Block> blocks() const { return m_blocks; }

  TileUsage place_tile(Count tile) {
    m_blocks.clear();
    m_live = {};
    m_live_bytes = {};
    m_tensors = {};
    std::span<const LiveRange* const> unreleased = m_by_last_moment;
    TileUsage usage;
    Bytes most_live;
    for (const LiveRange& range : m_ranges) {
      if (range.bytes_on(tile) == Bytes(0)) {
        continue;
      }
      release_dead(unreleased, tile, range.life.first);
      const Block& block = place(range, range.bytes_on(tile));
      // The last tensor's padding takes room only if temporaries follow it.
      const Count span = m_temporaries.extent() == 0 ? block.address + block.bytes.count()
                                                     : m_tensors.extent() + m_temporaries.extent();
      usage.data = std::max(usage.data, Bytes(span));
      m_spans[range.life.first] = std::max(m_spans[range.life.first], Bytes(span));
      if (m_live_bytes > most_live) {
        most_live = m_live_bytes;
        usage.categories = m_live.categories;
        usage.fullest_moment = range.life.first;
      }
    }
    release_dead(unreleased, tile, INT64_MAX);
    const Count top = usage.data.count() / vector_word_bytes * vector_word_bytes;
    for (Block& block : m_blocks) {
      block.address += block.address < 0 ? top : 0;
    }
    usage[Category::Gaps] = usage.data - most_live;
    return usage;
  }

 private:
  bool lies_with_tensors(const LiveRange& range) const {
    return range.purpose == Purpose::Tensor || range.life == m_whole_program;
  }
  Arena& arena_of(const LiveRange& range) {
    return lies_with_tensors(range) ? m_tensors : m_temporaries;
  }
  Interval& room_of(const LiveRange& range) { return m_rooms[&range - m_ranges.data()]; }

  const Block& place(const LiveRange& range, Bytes bytes) {
    const Interval room = arena_of(range).place(round_up(bytes.count(), vector_word_bytes));
    room_of(range) = room;
    account(range, bytes);
    return m_blocks.emplace_back(
        Block{&range, bytes, lies_with_tensors(range) ? room.begin : -room.end});
  }

  /// Frees the blocks whose last moment is before `moment`, and drops them from `unreleased`.
  void release_dead(std::span<const LiveRange* const>& unreleased, Count tile, Count moment) {
    while (!unreleased.empty() && unreleased.front()->life.last < moment) {
      const LiveRange& range = *unreleased.front();
      if (const Bytes bytes = range.bytes_on(tile); bytes > Bytes(0)) {
        arena_of(range).vacate(room_of(range));
        account(range, bytes * -1);
      }
      unreleased = unreleased.subspan(1);
    }
  }

  void account(const LiveRange& range, Bytes change) {
    m_live_bytes += change;
    if (range.life == m_whole_program) {
      m_live[Category::AlwaysLive] += change;
      return;
    }
    m_live[category_of(range.purpose)] += change;
    if (range.purpose != Purpose::Tensor) {
      Bytes& most = m_most_by_owner[index(range.owner)];
      most = std::max(most, m_owner_bytes[index(range.owner)] += change);
    }
  }

  std::span<const LiveRange> m_ranges;
  Lifetime m_whole_program;
  std::vector<const LiveRange*> m_by_last_moment;  ///< Without those that are always live.
  std::vector<Interval> m_rooms;  ///< For each range, where its block lies in its arena.
  std::vector<Block> m_blocks;
  Arena m_tensors;
  Arena m_temporaries;
  Bytes m_live_bytes;
  TileUsage m_live;
  std::vector<Bytes> m_owner_bytes;
  std::vector<Bytes> m_most_by_owner;
  std::vector<Bytes> m_spans;
};

Count owner_count(const Program& program) {
  Count owners = 0;
  for (const Storage& storage : program.storages) {
    owners = std::max(owners, index(storage.owner) + 1);
  }
  return owners;
}

/// Adds each tile's code and stacks. With `Alone`, a tile holds only the code of the op that fills
/// it most.
void add_overheads(Allocation& allocation, const Program& program, const Machine& machine,
                   MemorySharing sharing) {
  const bool is_alone = sharing == MemorySharing::Alone;
  std::map<OwnerId, std::vector<TileUsage>> by_owner;
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    TileUsage& usage = allocation.tiles[tile];
    const std::optional<StatementId> statement =
        allocation.liveness.statements[usage.fullest_moment];
    const OwnerId owner = is_alone && statement ? program[*statement].owner : no_owner;
    if (!by_owner.contains(owner)) {
      by_owner.emplace(owner, is_alone ? count_overheads(program, machine, owner)
                                       : count_overheads(program, machine));
    }
    std::ranges::transform(usage.categories, by_owner.at(owner)[tile].categories,
                           usage.categories.begin(), std::plus{});
  }
}

}  // namespace

Allocation allocate(const Program& program, const Machine& machine, MemorySharing sharing) {
  constexpr Count tiles_in_a_batch = 64;
  const Count owners = owner_count(program);
  Allocation allocation{find_liveness(program, sharing),
                        std::vector<TileUsage>(machine.tiles),
                        std::vector<Bytes>(owners),
                        {}};
  allocation.spans.resize(allocation.liveness.whole_program.last + 1);
  const LiveRanges ranges(program, allocation.liveness);
  std::mutex mutex;
  for_each_in_parallel(ceil_div(machine.tiles, tiles_in_a_batch), [&](Count batch) {
    const Interval tiles{batch * tiles_in_a_batch,
                         std::min((batch + 1) * tiles_in_a_batch, machine.tiles)};
    const std::vector<LiveRange> present = ranges.on(tiles);
    TileAllocator allocator(present, allocation.liveness.whole_program, owners);
    for (Count tile = tiles.begin; tile < tiles.end; ++tile) {
      allocation.tiles[tile] = allocator.place_tile(tile);
    }
    const std::scoped_lock lock(mutex);
    std::ranges::transform(allocation.temp_bytes, allocator.most_by_owner(),
                           allocation.temp_bytes.begin(), std::ranges::max);
    std::ranges::transform(allocation.spans, allocator.spans(), allocation.spans.begin(),
                           std::ranges::max);
  });
  add_overheads(allocation, program, machine, sharing);
  return allocation;
}

MemoryMap map_memory(const Program& program, const Machine& machine) {
  const Liveness liveness = find_liveness(program);
  const LiveRanges ranges(program, liveness);
  TileAllocator allocator(ranges.in_order(), liveness.whole_program, owner_count(program));
  MemoryMap map;
  std::vector<std::vector<Count>> block_addresses(program.storages.size());
  for (const LiveRange& range : ranges.in_order()) {
    block_addresses[index(range.storage)].resize(range.blocks.size());
  }
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    map.tile_bytes.push_back(allocator.place_tile(tile).data);
    for (const TileAllocator::Block& block : allocator.blocks()) {
      block_addresses[index(block.range->storage)][tile] = block.address;
    }
  }
  map.addresses.resize(program.storages.size());
  for (const LiveRange& range : ranges.in_order()) {
    std::vector<Count> ends = std::move(block_addresses[index(range.storage)]);
    for (const Variable& variable : *program[range.storage].variables) {
      map.addresses[index(range.storage)].push_back(
          add_to_block(ends[index(variable.tile)], variable));
    }
  }
  for (const auto& [storage, holder] : liveness.lies_in) {
    map.addresses[index(storage)] = map.addresses[index(holder)];
  }
  return map;
}

}  // namespace tilesim
