#include "sim/report/chip_loads.hpp"

#include <algorithm>
#include <set>

#include "sim/report/figures.hpp"

namespace tilesim::report {
namespace {

std::set<Count> collective_ops(const run::Result& result) {
  std::set<Count> ops;
  for (const run::ScheduledOp& scheduled : result.schedule) {
    if (scheduled.op && scheduled.kind == compiler::TaskKind::Collective) {
      ops.insert(*scheduled.op);
    }
  }
  return ops;
}

Cycles& part_for_transfer(ChipLoad& load, std::string_view kind) {
  if (kind == "collective" || kind == "chip_copy") {
    return load.link;
  }
  const bool is_io =
      kind.starts_with("host_") || kind.starts_with("remote_") || kind == "multi_exchange";
  return is_io ? load.io : load.work;
}

}  // namespace

std::vector<ChipLoad> chip_loads(const run::Result& result) {
  const run::Simulation& simulation = result.simulation.value();
  std::vector<ChipLoad> loads(simulation.profile.chip_cycles.size());
  const std::set<Count> collectives = collective_ops(result);
  for (Count i = 0; i < std::ssize(result.ops); ++i) {
    ChipLoad& load = loads.at(result.ops[i].chip);
    (collectives.contains(i) ? load.link : load.work) += simulation.ops[i].cycles.total();
    load.flops += result.ops[i].flops;
  }
  for (Count i = 0; i < std::ssize(result.transfers); ++i) {
    const run::PlannedOp& transfer = result.transfers[i];
    part_for_transfer(loads.at(transfer.chip), transfer.kind) +=
        simulation.transfers[i].cycles.total();
  }
  for (ChipLoad& load : loads) {
    const Cycles rest = load.work + load.link;
    const Cycles busy = result.run.io_tiles > 0 ? std::max(rest, load.io) : rest + load.io;
    load.busy = std::min(busy, simulation.profile.cycles);
  }
  return loads;
}

Count busiest_chip(std::span<const ChipLoad> loads) {
  return std::ranges::max_element(loads, {}, &ChipLoad::busy) - loads.begin();
}

double steady_rate(const run::Result& result) {
  const Cycles step = std::max(result.simulation.value().profile.step_cycles, Cycles(1));
  return ratio(result.flops(), result.run.steps) / result.machine.seconds(step);
}

}  // namespace tilesim::report
