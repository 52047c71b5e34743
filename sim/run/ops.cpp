#include "sim/run/ops.hpp"

#include "models/hardware/barrel.hpp"

namespace tilesim {
namespace {

/// Of a compute set's cycles, those that it would take if its tiles were equally busy.
Cycles if_balanced(Cycles cycles, const Compute& compute, const TileParameters& tile) {
  Cycles sum;
  Cycles slowest(1);
  for (const Launch& launch : compute.launches) {
    const Cycles own = compute_set_cycles({&launch, 1}, tile);
    sum += own;
    slowest = std::max(slowest, own);
  }
  return Cycles(
      scaled(cycles.count(), sum.count() / std::ssize(compute.launches), slowest.count()));
}

void add_part(Breakdown& whole, const Breakdown& part, const std::string& name) {
  whole.add(part, 1, name.empty() ? "" : name + ".");
}

}  // namespace

std::vector<SimulatedOp> simulated_ops(std::span<const PlannedOp> ops, const Program& program,
                                       const Machine& machine, const Profile& profile,
                                       const Allocation& allocation) {
  std::vector<Breakdown> by_owner(ops.size());
  for (const PlannedOp& op : ops) {
    for (const PhaseCycles& phase : op.estimate.cycles.phases()) {
      by_owner[index(op.owner)].mention(phase.name);
    }
  }
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    if (step.owner == no_owner) {
      continue;
    }
    const auto [total, in_sync] = profile.steps[i];
    const Cycles balanced =
        step.activity == Activity::Imbalance
            ? if_balanced(total, std::get<Compute>(program[step.action].content), machine.tile)
            : Cycles(0);
    Breakdown& cycles = by_owner[index(step.owner)];
    cycles.add(step.phase, Activity::Sync, in_sync);
    cycles.add(step.phase, Activity::Kernels, balanced);
    cycles.add(step.phase, step.activity, total - in_sync - balanced);
  }
  std::vector<SimulatedOp> simulated;
  simulated.reserve(ops.size());
  for (const PlannedOp& op : ops) {
    const bool has_variables = index(op.owner) < std::ssize(allocation.temp_bytes);
    simulated.push_back({op.share_of(by_owner[index(op.owner)]),
                         has_variables ? allocation.temp_bytes[index(op.owner)] : Bytes(0)});
  }
  return simulated;
}

Result with_parts_joined(Result result) {
  const std::vector<PlannedOp> parts = std::exchange(result.ops, {});
  const std::vector<SimulatedOp> simulated =
      result.simulation ? std::exchange(result.simulation->ops, {}) : std::vector<SimulatedOp>{};
  std::vector<Count> op_of_part;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const PlannedOp& part = parts[i];
    if (i == 0 || part.name != parts[i - 1].name) {
      PlannedOp& fresh = result.ops.emplace_back(part);
      fresh.flops = fresh.compute_sets = 0;
      fresh.estimate = {};
    }
    op_of_part.push_back(std::ssize(result.ops) - 1);
    PlannedOp& whole = result.ops.back();
    whole.flops = checked_sum(whole.flops, part.flops);
    whole.compute_sets += part.compute_sets;
    whole.estimate.temp_bytes = std::max(whole.estimate.temp_bytes, part.estimate.temp_bytes);
    add_part(whole.estimate.cycles, part.estimate.cycles, part.part);
    if (result.simulation) {
      result.simulation->ops.resize(result.ops.size());
      SimulatedOp& ran = result.simulation->ops.back();
      ran.temp_bytes = std::max(ran.temp_bytes, simulated[i].temp_bytes);
      add_part(ran.cycles, simulated[i].cycles, part.part);
    }
  }
  for (ScheduledOp& scheduled : result.schedule) {
    scheduled.op = op_of_part[scheduled.op];
  }
  return result;
}

}  // namespace tilesim
