#include "sim/run/measured.hpp"

#include <set>

#include "models/program/memory/users.hpp"

namespace tilesim::run {
namespace {

/// The cycles that a compute set would take if its tiles were equally busy.
Cycles if_balanced(Cycles cycles, const hardware::DecodedAction& compute) {
  const std::vector<Cycles> own = compute.times.all();
  const Cycles sum = std::accumulate(own.begin(), own.end(), Cycles(0));
  const Cycles slowest = std::max(std::ranges::max(own), Cycles(1));
  return Cycles(scaled(cycles.count(), sum.count() / std::ssize(own), slowest.count()));
}

std::map<OwnerId, compiler::Breakdown> cycles_by_owner(
    const Program& program, const hardware::Decoder& decoder,
    std::span<const hardware::StatementCycles> measured) {
  std::map<OwnerId, compiler::Breakdown> by_owner;
  for (std::size_t i = 0; i < program.statements.size(); ++i) {
    const Statement& statement = program.statements[i];
    const Cycles total = measured[i].total;
    const Cycles in_sync = measured[i].in_sync;
    const Cycles balanced =
        statement.activity == Activity::Imbalance
            ? if_balanced(total, decoder[program.actions[index(statement.action)]])
            : Cycles(0);
    compiler::Breakdown& cycles = by_owner[statement.owner];
    cycles.add(statement.phase, Activity::Sync, in_sync);
    cycles.add(statement.phase, Activity::Kernels, balanced);
    cycles.add(statement.phase, statement.activity, total - in_sync - balanced);
  }
  by_owner.erase(no_owner);
  return by_owner;
}

/// The resource that an action keeps busy. A transfer is classed by its largest movement.
Resource resource_of(const Action& action) {
  const auto* transfer = std::get_if<Transfer>(&action.content);
  if (transfer == nullptr) {
    return Resource::Chip;
  }
  const Medium medium =
      std::ranges::max_element(transfer->movements, {}, &Movement::payload)->medium;
  return std::array{Resource::Host, Resource::Remote, Resource::Link}.at(index(medium));
}

/// The ops that exchange with other replicas.
std::set<OwnerId> collectives_in(const Program& program) {
  std::set<OwnerId> owners;
  for (const Statement& statement : program.statements) {
    const auto* transfer = std::get_if<Transfer>(&program[statement.action].content);
    if (transfer != nullptr && transfer->movements.front().peer.group.size > 1) {
      owners.insert(statement.owner);
    }
  }
  return owners;
}

}  // namespace

std::vector<SimulatedOp> simulated_tasks(const compiler::Compiled& compiled,
                                         const hardware::Decoder& decoder,
                                         const hardware::Profile& profile,
                                         std::span<const Allocation> allocations) {
  std::vector<SimulatedOp> by_owner(compiled.tasks.size());
  std::span<const hardware::StatementCycles> measured = profile.statements;
  for (std::size_t chip = 0; chip < compiled.programs.size(); ++chip) {
    const Program& program = compiled.programs[chip];
    for (const auto& [owner, cycles] : cycles_by_owner(program, decoder, measured)) {
      SimulatedOp& slowest = by_owner[index(owner)];
      slowest.cycles = cycles.total() >= slowest.cycles.total() ? cycles : slowest.cycles;
      if (const std::vector<Bytes>& bytes = allocations[chip].temp_bytes;
          index(owner) < std::ssize(bytes)) {
        slowest.temp_bytes = std::max(slowest.temp_bytes, bytes[index(owner)]);
      }
    }
    measured = measured.subspan(program.statements.size());
  }
  std::vector<SimulatedOp> simulated;
  simulated.reserve(compiled.tasks.size());
  for (const compiler::PlannedTask& task : compiled.tasks) {
    compiler::Breakdown cycles;
    for (const compiler::PhaseCycles& phase : task.estimate.cycles.phases()) {
      cycles.mention(phase.name);
    }
    cycles.add(task.share_of(by_owner[index(task.owner)].cycles));
    simulated.push_back({std::move(cycles), by_owner[index(task.memory_owner)].temp_bytes});
  }
  return simulated;
}

/// Statements on disjoint tile sets each count in full. So the overlap is the amount by which a
/// chip's statements add up to more than its run. The share of the IO tiles' own work that is
/// hidden adds nothing to the time for which the chip is busy.
Balance balance_of(const compiler::Compiled& compiled, const hardware::Profile& profile,
                   TileSet io_tiles) {
  Balance balance;
  auto measured = profile.statements.begin();
  for (std::size_t chip = 0; chip < compiled.programs.size(); ++chip) {
    const Program& program = compiled.programs[chip];
    decltype(balance.busy) busy{};
    const std::set<OwnerId> collectives = collectives_in(program);
    Cycles in_statements;
    Cycles on_io_tiles;
    Cycles work_on_io_tiles;
    for (const Statement& statement : program.statements) {
      const hardware::StatementCycles& cycles = *measured++;
      const Resource resource = collectives.contains(statement.owner)
                                    ? Resource::Link
                                    : resource_of(program[statement.action]);
      busy.at(index(resource)) += cycles.total;
      in_statements += cycles.total + cycles.waited;
      if (program[statement.tiles] == io_tiles) {
        on_io_tiles += cycles.total;
        work_on_io_tiles += resource == Resource::Chip ? cycles.total : Cycles(0);
      }
    }
    const Cycles hidden =
        std::clamp(in_statements - profile.chip_cycles[chip], Cycles(0), on_io_tiles);
    balance.io += busy[index(Resource::Host)] + busy[index(Resource::Remote)];
    balance.hidden_io += hidden;
    if (hidden > Cycles(0)) {
      busy[index(Resource::Chip)] -=
          Cycles(scaled(work_on_io_tiles.count(), hidden.count(), on_io_tiles.count()));
    }
    std::ranges::transform(balance.busy, busy, balance.busy.begin(), [&](Cycles most, Cycles own) {
      return std::max(most, std::min(own, profile.cycles));
    });
  }
  return balance;
}

MemoryResult memory_of(const compiler::Compiled& compiled, std::span<const Allocation> allocations,
                       const Machine& machine) {
  MemoryResult memory;
  for (const Allocation& allocation : allocations) {
    for (const TileUsage& tile : allocation.tiles) {
      memory.per_tile.push_back(tile.total());
      memory.tiles_over += tile.total() > machine.tile.memory ? 1 : 0;
    }
  }
  const Count fullest = std::ranges::max_element(memory.per_tile) - memory.per_tile.begin();
  const Count chip = fullest / machine.tiles;
  memory.fullest_tile = id_at<TileId>(fullest);
  memory.fullest = allocations[chip].tiles[fullest % machine.tiles];
  memory.users = memory_users_of(compiled.programs[chip], allocations[chip],
                                 id_at<TileId>(fullest % machine.tiles));
  memory.fits = memory.tiles_over == 0;
  return memory;
}

}  // namespace tilesim::run
