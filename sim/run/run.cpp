#include "sim/run/run.hpp"

#include <map>

#include <fmt/core.h>

#include "models/core/parallel.hpp"
#include "models/core/wording.hpp"
#include "models/program/verifier.hpp"
#include "sim/run/build.hpp"
#include "sim/run/long_runs.hpp"
#include "sim/run/measured.hpp"
#include "sim/run/ops.hpp"
#include "sim/run/outputs.hpp"
#include "sim/run/remote_limit.hpp"
#include "sim/run/run_energy.hpp"
#include "sim/run/simulate.hpp"
#include "sim/run/spread_to_fit.hpp"
#include "sim/run/training_time.hpp"
#include "sim/run/value_limits.hpp"
#include "sim/run/values.hpp"

namespace tilesim::run {
namespace {

hardware::Profile run_with_values(const input::Job& job, const compiler::Compiled& compiled,
                                  const RunOptions& options, hardware::HardwareOptions hardware,
                                  Result& result) {
  // Values are all loaded before the run and read after it, so each needs an address of its own
  // even with `run.isolate`.
  std::vector<MemoryMap> maps;
  for (const Program& program : compiled.programs) {
    maps.push_back(map_memory(program, job.machine));
  }
  check_value_limits(job, maps);
  hardware.memory_maps = maps;
  const input::SourceValues sources(job.workload);
  std::ranges::copy(sources.notes(), std::back_inserter(result.notes));
  if (options.check) {
    for_each_in_parallel(std::ssize(compiled.programs),
                         [&](Count chip) { verify_dataflow(compiled.programs[chip]); });
  }
  ComputedValues computed =
      simulate_with_values(job.workload, job.machine, compiled, sources, hardware);
  if (options.check) {
    result.checks = check_outputs(job.workload, sources, computed.outputs);
  }
  if (options.values) {
    result.outputs = outputs_to_dump(job.workload, std::move(computed.outputs));
  }
  return std::move(computed.profile);
}

/// A recorder that traces one replica, and at least the chips that share the first gateway.
hardware::Recorder recorder_for(const input::Job& job, const RunOptions& options) {
  constexpr Count most_chips = 64;
  const Count each = job.workload.schedule.chips;
  const Count working = each * job.workload.run.replicas;
  const Count chips = std::min({std::max(each, job.machine.gateway.chips), working, most_chips});
  return hardware::Recorder(
      {chips, job.machine.tiles, job.workload.run.io_tiles, options.chosen_tiles});
}

void note_smaller_plans(Result& result, const MemoryResult& memory) {
  if (memory.unshrunk_need) {
    result.notes.push_back(fmt::format(
        "with the quickest plans a tile would need {}, so some ops take smaller and slower ones",
        counted(memory.unshrunk_need->count(), "byte")));
  }
}

/// Whether a pipeline's stages may slow each other, on one chip, at a gateway or on the links that
/// collectives use.
bool stages_contend(const compiler::Workload& workload) {
  const compiler::Graph& graph = workload.schedule.graph;
  std::map<Count, Count> stage_on_chip;
  return std::ranges::any_of(graph.ops, [&](const compiler::Op& op) {
    const Count first = stage_on_chip.try_emplace(op.context.chip, op.context.stage).first->second;
    return first != op.context.stage || op.category == compiler::OpCategory::Transfer ||
           kind_of(graph, op) == compiler::TaskKind::Collective;
  });
}

/// A run with too few steps never has all its stages at work. Its longest turn is as long as a full
/// pipeline's, unless they contend. Then this times the same plans with enough steps.
Cycles full_step_cycles(const input::Job& job, const Build& build, Cycles longest_turn) {
  const compiler::Schedule& schedule = job.workload.schedule;
  if (job.workload.run.train || job.workload.run.steps >= schedule.stages ||
      !stages_contend(job.workload)) {
    return longest_turn;
  }
  input::Job longer = job;
  longer.workload.run.steps = longer.workload.schedule.timetable.steps = schedule.timetable.lag + 1;
  const Build full = compile(longer, {KeptCode::Timings, {.temp_limits = build.limits}});
  const Deployment deployment = full.compiled.deployment(job.workload.run.replicas);
  return simulate(deployment, job.machine, {.decoder = full.decoder.get()}).step_cycles;
}

/// Simulates a build. It reads no allocation, unless it computes values.
Result simulated(const input::Job& job, const Build& build, const RunOptions& options,
                 bool with_values) {
  Result result = joined_plans(job, build.compiled.tasks);
  const std::unique_ptr<hardware::Recorder> recorder =
      options.details ? std::make_unique<hardware::Recorder>(recorder_for(job, options)) : nullptr;
  const hardware::HardwareOptions hardware{.recorder = recorder.get(),
                                           .decoder = build.decoder.get()};
  const Deployment deployment = build.compiled.deployment(job.workload.run.replicas);
  const hardware::Profile profile =
      with_values ? run_with_values(job, build.compiled, options, hardware, result)
                  : simulate(deployment, job.machine, hardware);
  result.simulation = {profile, {}};
  result.simulation->profile.step_cycles = full_step_cycles(job, build, profile.step_cycles);
  if (recorder) {
    result.details = {std::move(*recorder).finish(),
                      statement_labels(build.compiled, job.workload.schedule)};
  }
  return result;
}

/// Adds to a simulated result all that needs the build's allocation.
void add_memory_and_ops(Result& result, const input::Job& job, const Build& build) {
  const compiler::Compiled& compiled = build.compiled;
  Simulation& simulation = *result.simulation;
  simulation.memory = build.memory;
  const TileSet io_tiles = job.workload.run.io_tile_set(job.machine);
  simulation.balance = balance_of(compiled, simulation.profile, io_tiles);
  if (result.training) {
    simulation.training =
        training_time_of(job.workload.schedule, compiled.programs, simulation.profile, io_tiles);
  }
  note_smaller_plans(result, build.memory);
  if (!build.memory.fits) {
    result.memory_bound = memory_bound(job.workload, job.machine);
  }
  if (result.details) {
    const auto [chip, tile] = std::div(index(build.memory.fullest_tile), job.machine.tiles);
    result.details->live =
        live_moments(compiled.programs[chip], build.allocations[chip], id_at<TileId>(tile));
  }
  std::vector<SimulatedOp> tasks =
      simulated_tasks(compiled, *build.decoder, simulation.profile, build.allocations);
  add_task_energies(tasks, compiled, simulation.profile, job.machine, job.workload.run.replicas);
  join_simulated(result, job.workload.schedule, tasks);
}

/// Adds a run's energy and what limits its remote memory, with any warnings of either.
void add_energy_and_limit(Result& result, const Build& build) {
  Simulation& simulation = *result.simulation;
  const Machine& machine = result.machine;
  simulation.remote_limit = remote_limit_of(build.compiled, *build.decoder, simulation.profile,
                                            machine, result.run.replicas);
  std::ranges::move(remote_limit_notes(simulation, machine), std::back_inserter(result.notes));
  simulation.energy = energy_of_run(simulation.profile, machine, result.run.replicas);
  if (simulation.energy) {
    std::ranges::move(energy_notes(*simulation.energy, machine), std::back_inserter(result.notes));
  }
}

/// Whether the plans leave so little room that only allocating can tell if they must shrink.
bool may_overflow(const Result& planned) {
  // Both are generous, since a wrong guess here costs only time.
  constexpr Count percent_with_gaps = 150;
  constexpr Bytes code_per_compute_set{512};
  Bytes largest;
  Bytes code;
  for (const PlannedOp& op : planned.ops) {
    largest = std::max(largest, op.estimate.temp_bytes);
    code += code_per_compute_set *
            (planned.run.isolate ? 0 : op.compute_sets * planned.run.batch.factor);
  }
  const Bytes need = planned.memory_bound->tile_bytes + largest + code;
  return need * percent_with_gaps > planned.machine.tile.memory * 100;
}

Result planned_to_fit(const input::Job& job) {
  Result quickest = plan_quickest(job);
  if ((quickest.overflows() && !job.workload.schedule.spread.may_fit) || !may_overflow(quickest)) {
    return quickest;
  }
  Build build = build_to_fit(job, {KeptCode::None});
  const std::unique_ptr<const input::Job> respread = spread_to_fit(build, job, {KeptCode::None});
  const input::Job& placed = respread ? *respread : job;
  Result result = joined_plans(placed, build.compiled.tasks);
  result.memory_bound = memory_bound(placed.workload, placed.machine);
  note_smaller_plans(result, build.memory);
  std::ranges::move(packet_notes(result), std::back_inserter(result.notes));
  if (!build.memory.fits) {
    result.planned_overflow = build.memory;
  }
  return result;
}

Result simulated_to_fit(const input::Job& job, const RunOptions& options) {
  const bool wants_values = options.values || options.check;
  const BuildOptions building{wants_values ? KeptCode::All : KeptCode::Timings,
                              {options.on_progress}};
  Build build = compile(job, building);
  Background allocating([&] { allocate(build, job); });
  // Most jobs fit, so one that is only timed is simulated while it is allocated. Automatic
  // placement fills chips to the brim, and so is less sure.
  std::optional<Result> result;
  if (!wants_values && !job.workload.run.place.is_automatic()) {
    result = simulated(job, build, options, false);
  }
  allocating.wait();
  const bool has_shrunk = shrink_to_fit(build, job, building);
  const std::unique_ptr<const input::Job> respread = spread_to_fit(build, job, building);
  const input::Job& placed = respread ? *respread : job;
  if (has_shrunk || respread || !result) {
    result = simulated(placed, build, options, wants_values && build.memory.fits);
  }
  add_memory_and_ops(*result, placed, build);
  add_energy_and_limit(*result, build);
  return std::move(*result);
}

}  // namespace

Result blank_result(const input::Job& job) {
  const compiler::Schedule& schedule = job.workload.schedule;
  Result result = joined_plans(job, std::vector<compiler::PlannedTask>(schedule.graph.ops.size()));
  Simulation& simulation = result.simulation.emplace();
  simulation.energy = energy_of_run(simulation.profile, job.machine, job.workload.run.replicas);
  simulation.remote_limit.emplace();
  if (result.training) {
    simulation.training.emplace().chips.resize(schedule.chips);
    simulation.memory.training.emplace().chips.resize(schedule.chips);
  }
  join_simulated(result, schedule, std::vector<SimulatedOp>(schedule.graph.ops.size()));
  return result;
}

Result plan_quickest(const input::Job& job) {
  Result result = joined_plans(job, compiler::plan_tasks(job.workload, job.machine));
  result.memory_bound = memory_bound(job.workload, job.machine);
  std::ranges::move(packet_notes(result), std::back_inserter(result.notes));
  return result;
}

Result plan_job(const input::Job& job) {
  return blaming_steps(job.workload.run, [&] { return planned_to_fit(job); });
}

Result run_job(const input::Job& job, const RunOptions& options) {
  if (options.values || options.check) {
    check_value_limits(job);
  }
  if (options.values) {
    check_sizes_to_dump(job.workload);
  }
  return blaming_steps(job.workload.run, [&] { return simulated_to_fit(job, options); });
}

}  // namespace tilesim::run
