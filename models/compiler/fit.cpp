#include "models/compiler/fit.hpp"

namespace tilesim::compiler {
namespace {

/// What the tile with the widest data has left for them, after its code and stacks.
Bytes room_for_data(const Allocation& allocation, Bytes memory) {
  const TileUsage& fullest = std::ranges::max(allocation.tiles, {}, &TileUsage::total);
  return memory - (fullest.total() - fullest.data);
}

/// By owner: the most that a tile is over its memory while that owner runs.
std::map<OwnerId, Bytes> excess_by_owner(const Program& program, const Allocation& allocation,
                                         Bytes memory) {
  const Bytes room = room_for_data(allocation, memory);
  std::map<OwnerId, Bytes> excess;
  for (std::size_t moment = 0; moment < allocation.spans.size(); ++moment) {
    if (allocation.spans[moment] > room) {
      const std::optional<StatementId> statement = allocation.liveness.statements[moment];
      Bytes& most = excess[statement ? program[*statement].owner : no_owner];
      most = std::max(most, allocation.spans[moment] - room);
    }
  }
  return excess;
}

/// A planner's bound is on its estimate, so that falls in the proportion that the true bytes must.
Bytes limit_for(Bytes estimated, Bytes allocated, Bytes excess) {
  constexpr Count percent_kept = 95;  // A smaller plan often has more code and copies.
  const Count needed = scaled(estimated.count(), (allocated - excess).count(), allocated.count());
  return Bytes(scaled(needed, percent_kept, 100));
}

}  // namespace

std::optional<TempLimits> tighter_limits(TempLimits limits, const Schedule& schedule,
                                         const Compiled& compiled,
                                         std::span<const Allocation> allocations, Bytes memory) {
  bool has_changed = false;
  for (std::size_t chip = 0; chip < allocations.size(); ++chip) {
    const Allocation& allocation = allocations[chip];
    for (const auto& [owner, excess] :
         excess_by_owner(compiled.programs[chip], allocation, memory)) {
      if (owner == no_owner) {
        return std::nullopt;
      }
      const std::optional<Bytes> estimated = compiled.tasks[index(owner)].shrinkable_bytes;
      if (!estimated) {
        continue;  // Smaller plans nearby may still leave it fewer gaps.
      }
      const Bytes allocated =
          allocation.temp_bytes[index(compiled.tasks[index(owner)].memory_owner)];
      if (allocated <= excess) {
        return std::nullopt;
      }
      const Bytes lower = limit_for(*estimated, allocated, excess);
      const auto [limit, is_new] =
          limits.try_emplace(schedule.graph.ops[index(owner)].operation, lower);
      has_changed = has_changed || is_new || lower < limit->second;
      limit->second = std::min(limit->second, lower);
    }
  }
  return has_changed ? std::optional(std::move(limits)) : std::nullopt;
}

}  // namespace tilesim::compiler
