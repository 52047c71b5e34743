#include "sim/run/run.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/core/parallel.hpp"
#include "models/program/verifier.hpp"
#include "sim/run/measured.hpp"
#include "sim/run/ops.hpp"
#include "sim/run/outputs.hpp"
#include "sim/run/simulate.hpp"
#include "sim/run/values.hpp"

namespace tilesim::run {
namespace {

std::vector<Allocation> allocate_chips(const compiler::Compiled& compiled, const input::Job& job) {
  const MemorySharing sharing =
      job.workload.run.isolate ? MemorySharing::Alone : MemorySharing::Shared;
  std::vector<Allocation> allocations;
  allocations.reserve(compiled.programs.size());
  for (const Program& program : compiled.programs) {
    allocations.push_back(allocate(program, job.machine, sharing));
  }
  return allocations;
}

void check_room_for_values(const compiler::Workload& workload, std::span<const MemoryMap> maps) {
  const compiler::RunSettings& run = workload.run;
  Bytes needed;
  for (const MemoryMap& map : maps) {
    for (const Bytes bytes : map.tile_bytes) {
      needed += bytes * run.replicas;
    }
  }
  for (const compiler::Source& source : workload.sources) {
    needed += source.type.bytes() *
              (source.traits.location == compiler::Location::Chip ? 1 : 1 + run.replicas);
  }
  for (const compiler::Output& output : workload.graph.outputs) {
    const Bytes each = workload.graph[output.value].type.bytes() + Bytes(sizeof(Array));
    needed +=
        output.location == compiler::Location::Host ? each * run.steps * run.replicas : Bytes(0);
  }
  if (needed > Bytes(limits::value_bytes)) {
    throw InputError(fmt::format("computing values would take {}, past the limit of {}",
                                 counted(needed.count(), "byte"), with_commas(limits::value_bytes)),
                     "run without --check and --dump, which gives the same cycles");
  }
}

hardware::Profile run_with_values(const input::Job& job, const compiler::Compiled& compiled,
                                  const RunOptions& options, hardware::HardwareOptions hardware,
                                  Result& result) {
  // Values are all loaded before the run and read after it, so each needs an address of its own
  // even with `run.isolate`.
  std::vector<MemoryMap> maps;
  for (const Program& program : compiled.programs) {
    maps.push_back(map_memory(program, job.machine));
  }
  check_room_for_values(job.workload, maps);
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

}  // namespace

Result blank_result(const input::Job& job) {
  const compiler::Schedule& schedule = job.workload.schedule;
  Result result = joined_plans(job, std::vector<compiler::PlannedTask>(schedule.graph.ops.size()));
  result.simulation.emplace();
  join_simulated(result, schedule, std::vector<SimulatedOp>(schedule.graph.ops.size()));
  return result;
}

Result plan_job(const input::Job& job) {
  Result result = joined_plans(job, compiler::plan_tasks(job.workload, job.machine));
  result.memory_bound = memory_bound(job.workload, job.machine);
  return result;
}

MemoryResult memory_of(const input::Job& job) {
  const compiler::Compiled compiled = compiler::compile(
      job.workload, job.machine, {.before_release = [](const Program& /*code*/) {}});
  return memory_of(compiled, allocate_chips(compiled, job), job.machine);
}

Result run_job(const input::Job& job, const RunOptions& options) {
  const compiler::RunSettings& run = job.workload.run;
  const bool wants_values = options.values || options.check;
  hardware::Decoder decoder(job.machine);
  compiler::CompileOptions compiling{options.on_progress};
  if (!wants_values) {
    compiling.before_release = [&](const Program& fragment) { decoder.decode(fragment); };
  }
  const compiler::Compiled compiled = compiler::compile(job.workload, job.machine, compiling);
  Result result = joined_plans(job, compiled.tasks);
  Simulation simulation;
  std::vector<Allocation> allocations;
  Background allocating([&] {
    allocations = allocate_chips(compiled, job);
    simulation.memory = memory_of(compiled, allocations, job.machine);
  });
  // Only a run with values must know first that it fits. Otherwise allocation runs beside the
  // simulation.
  if (wants_values) {
    allocating.wait();
  }
  const std::unique_ptr<hardware::Recorder> recorder =
      options.details ? std::make_unique<hardware::Recorder>(recorder_for(job, options)) : nullptr;
  const hardware::HardwareOptions hardware{.recorder = recorder.get(), .decoder = &decoder};
  simulation.profile = wants_values && simulation.memory.fits
                           ? run_with_values(job, compiled, options, hardware, result)
                           : simulate(compiled.deployment(run.replicas), job.machine, hardware);
  allocating.wait();
  if (recorder) {
    const auto [chip, tile] = std::div(index(simulation.memory.fullest_tile), job.machine.tiles);
    result.details = {
        std::move(*recorder).finish(), statement_labels(compiled, job.workload.schedule),
        live_moments(compiled.programs[chip], allocations[chip], id_at<TileId>(tile))};
  }
  simulation.balance = balance_of(compiled, simulation.profile, run.io_tile_set(job.machine));
  const std::vector<SimulatedOp> tasks =
      simulated_tasks(compiled, decoder, simulation.profile, allocations);
  if (!simulation.memory.fits) {
    result.memory_bound = memory_bound(job.workload, job.machine);
  }
  result.simulation = std::move(simulation);
  join_simulated(result, job.workload.schedule, tasks);
  return result;
}

}  // namespace tilesim::run
