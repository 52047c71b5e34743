#include "models/compiler/fit.hpp"

#include <numeric>

namespace tilesim::compiler {
namespace {

/// The memory that the fullest tile has for data, after its code and stacks.
Bytes room_for_data(const Allocation& allocation, Bytes memory) {
  const TileUsage& fullest = std::ranges::max(allocation.tiles, {}, &TileUsage::total);
  return memory - (fullest.total() - fullest.data);
}

/// For each owner, the most that any tile is over its memory while that owner runs.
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

/// The next limit for a plan's temporaries. Gaps and code change with the plan too, so one step
/// takes off at most about half.
Bytes limit_for(Bytes estimated, Bytes excess) {
  constexpr Count percent_kept = 95;
  const Bytes lower = std::max(estimated - excess, Bytes(estimated.count() / 2));
  return Bytes(scaled(lower.count(), percent_kept, 100));
}

}  // namespace

std::optional<TempLimits> tighter_limits(TempLimits limits, const Schedule& schedule,
                                         const Compiled& compiled,
                                         std::span<const Allocation> allocations,
                                         const FitStep& step) {
  const bool is_first = limits.empty();
  bool has_changed = false;
  for (std::size_t chip = 0; chip < allocations.size(); ++chip) {
    const Allocation& allocation = allocations[chip];
    for (const auto& [owner, excess] :
         excess_by_owner(compiled.programs[chip], allocation, step.memory)) {
      if (owner == no_owner) {
        continue;  // This excess is there before the first op. Smaller plans may spread it better.
      }
      const std::optional<Bytes> estimated = compiled.tasks[index(owner)].shrinkable_bytes;
      const SharedOperation& operation = schedule.graph.ops[index(owner)].operation;
      if (!estimated || operation->plan_rank() > 0) {
        continue;  // This op cannot shrink, but smaller plans nearby may still leave it fewer gaps.
      }
      const Bytes allocated =
          allocation.temp_bytes[index(compiled.tasks[index(owner)].memory_owner)];
      if (is_first && allocated <= excess) {
        return std::nullopt;
      }
      const Bytes lower = limit_for(*estimated, step.is_small ? Bytes(0) : excess);
      const auto [limit, is_new] = limits.try_emplace(operation, lower);
      has_changed = has_changed || is_new || lower < limit->second;
      limit->second = std::min(limit->second, lower);
    }
  }
  return has_changed ? std::optional(std::move(limits)) : std::nullopt;
}

TempLimits bytes_taken(const TempLimits& limits, const Schedule& schedule,
                       const Compiled& compiled) {
  TempLimits taken;
  for (std::size_t op = 0; op < compiled.tasks.size(); ++op) {
    const SharedOperation& operation = schedule.graph.ops[op].operation;
    if (limits.contains(operation) && compiled.tasks[op].shrinkable_bytes) {
      taken[operation] = *compiled.tasks[op].shrinkable_bytes;
    }
  }
  return taken;
}

TempLimits halfway(TempLimits low, const TempLimits& high) {
  for (auto& [operation, limit] : low) {
    limit = Bytes(std::midpoint(limit.count(), high.at(operation).count()));
  }
  return low;
}

}  // namespace tilesim::compiler
