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

namespace tilesim {
namespace {

std::vector<Allocation> allocate_chips(const Compiled& compiled, const Job& job) {
  const MemorySharing sharing =
      job.workload.run.isolate ? MemorySharing::Alone : MemorySharing::Shared;
  std::vector<Allocation> allocations;
  allocations.reserve(compiled.programs.size());
  for (const Program& program : compiled.programs) {
    allocations.push_back(allocate(program, job.machine, sharing));
  }
  return allocations;
}

void check_room_for_values(const Workload& workload, std::span<const MemoryMap> maps) {
  const RunSettings& run = workload.run;
  Bytes needed;
  for (const MemoryMap& map : maps) {
    for (const Bytes bytes : map.tile_bytes) {
      needed += bytes * run.replicas;
    }
  }
  for (const Source& source : workload.sources) {
    needed +=
        source.type.bytes() * (source.traits.location == Location::Chip ? 1 : 1 + run.replicas);
  }
  for (const Output& output : workload.graph.outputs) {
    const Bytes each = workload.graph[output.value].type.bytes() + Bytes(sizeof(Array));
    needed += output.location == Location::Host ? each * run.steps * run.replicas : Bytes(0);
  }
  if (needed > Bytes(limits::value_bytes)) {
    throw InputError(fmt::format("computing values would take {}, past the limit of {}",
                                 counted(needed.count(), "byte"), with_commas(limits::value_bytes)),
                     "run without --check and --dump, which gives the same cycles");
  }
}

Profile run_with_values(const Job& job, const Compiled& compiled, const RunOptions& options,
                        HardwareOptions hardware, Result& result) {
  // Values are all loaded before the run and read after it, so each needs an address of its own
  // even with `run.isolate`.
  std::vector<MemoryMap> maps;
  for (const Program& program : compiled.programs) {
    maps.push_back(map_memory(program, job.machine));
  }
  check_room_for_values(job.workload, maps);
  hardware.memory_maps = maps;
  const SourceValues sources(job.workload);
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
Recorder recorder_for(const Job& job, const RunOptions& options) {
  constexpr Count most_chips = 64;
  const Count each = job.workload.schedule.chips;
  const Count working = each * job.workload.run.replicas;
  const Count chips = std::min({std::max(each, job.machine.gateway.chips), working, most_chips});
  return Recorder({chips, job.machine.tiles, job.workload.run.io_tiles, options.chosen_tiles});
}

}  // namespace

Result blank_result(const Job& job) {
  const Schedule& schedule = job.workload.schedule;
  Result result = joined_plans(job, std::vector<PlannedTask>(schedule.graph.ops.size()));
  result.simulation.emplace();
  join_simulated(result, schedule, std::vector<SimulatedOp>(schedule.graph.ops.size()));
  return result;
}

Result plan_job(const Job& job) {
  Result result = joined_plans(job, plan_tasks(job.workload, job.machine));
  result.memory_bound = memory_bound(job.workload, job.machine);
  return result;
}

MemoryResult memory_of(const Job& job) {
  const Compiled compiled =
      compile(job.workload, job.machine, {.before_release = [](const Program& /*code*/) {}});
  return memory_of(compiled, allocate_chips(compiled, job), job.machine);
}

Result run_job(const Job& job, const RunOptions& options) {
  const RunSettings& run = job.workload.run;
  const bool wants_values = options.values || options.check;
  Decoder decoder(job.machine);
  CompileOptions compiling{options.on_progress};
  if (!wants_values) {
    compiling.before_release = [&](const Program& fragment) { decoder.decode(fragment); };
  }
  const Compiled compiled = compile(job.workload, job.machine, compiling);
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
  const std::unique_ptr<Recorder> recorder =
      options.details ? std::make_unique<Recorder>(recorder_for(job, options)) : nullptr;
  const HardwareOptions hardware{.recorder = recorder.get(), .decoder = &decoder};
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

}  // namespace tilesim
