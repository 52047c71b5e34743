#include "sim/run/run.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/program/verifier.hpp"
#include "sim/input/tensors.hpp"
#include "sim/run/ops.hpp"
#include "sim/run/simulate.hpp"

namespace tilesim {
namespace {

Result result_of(const Job& job, std::vector<PlannedOp> ops) {
  Result result{job.machine, job.workload.seed, job.workload.steps, std::move(ops), {}};
  for (const Unit& unit : job.workload.order) {
    for (const OpId op : unit) {
      result.schedule.push_back({job.workload.graph[op].full_name(), index(op)});
    }
  }
  return result;
}

MemoryResult memory_of(const Program& program, const Allocation& allocation, Bytes capacity) {
  MemoryResult memory;
  memory.fullest_tile = allocation.fullest_tile();
  memory.fullest = allocation.tiles[index(memory.fullest_tile)];
  memory.tenants = tenants_of(program, allocation, memory.fullest_tile);
  for (const TileUsage& tile : allocation.tiles) {
    memory.per_tile.push_back(tile.total());
    memory.tiles_over += tile.total() > capacity ? 1 : 0;
  }
  memory.fits = memory.tiles_over == 0;
  return memory;
}

void check_room_for_values(const Workload& workload, const Allocation& allocation) {
  Bytes needed;
  for (const TileUsage& tile : allocation.tiles) {
    needed += tile.data;
  }
  for (const Source& source : workload.sources) {
    needed += source.type.bytes();
  }
  if (needed > Bytes(limits::value_bytes)) {
    throw InputError(fmt::format("computing values would take {}, past the limit of {}",
                                 counted(needed.count(), "byte"), with_commas(limits::value_bytes)),
                     "run without --check and --dump, which gives the same cycles");
  }
}

Profile run_with_values(const Job& job, const Compiled& compiled, const Allocation& allocation,
                        bool check, Result& result) {
  const Workload& workload = job.workload;
  check_room_for_values(workload, allocation);
  std::vector<Array> sources;
  std::vector<Preload> inputs;
  sources.reserve(workload.sources.size());
  for (std::size_t i = 0; i < workload.sources.size(); ++i) {
    sources.push_back(values_of(workload.sources[i], workload.seed));
    inputs.push_back({&compiled.sources[i], &sources.back()});
  }
  if (check) {
    verify_dataflow(compiled.program);
  }
  ComputedValues computed =
      simulate_with_values(compiled.program, job.machine, allocation, inputs, compiled.outputs);
  for (std::size_t i = 0; i < computed.outputs.size(); ++i) {
    result.outputs.push_back({workload.output_names[i], std::move(computed.outputs[i])});
  }
  if (check) {
    std::vector<OutputCheck>& checks = result.checks.emplace();
    for (const Reference& reference : evaluate(workload, sources)) {
      const NamedArray& output = result.outputs[checks.size()];
      checks.push_back({output.name, largest_error(output.values, reference), reference.tolerance,
                        root_mean_square(reference.values) == 0});
    }
  }
  return std::move(computed.profile);
}

void unpack_outputs(const Workload& workload, std::span<NamedArray> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<OpId> producer = workload.graph[workload.graph.outputs[i]].producer;
    if (producer && workload.operations[index(*producer)]->has_packed_result()) {
      outputs[i].values = workload.operations[index(*producer)]->unpacked(outputs[i].values);
    }
  }
}

}  // namespace

Result plan_job(const Job& job) {
  return with_parts_joined(result_of(job, plan_ops(job.workload, job.machine)));
}

Result run_job(const Job& job, RunOptions options) {
  Compiled compiled = compile(job.workload, job.machine);
  const Program& program = compiled.program;
  verify_structure(program, job.machine.tiles);
  const Allocation allocation = allocate(program, job.machine);

  Result result = result_of(job, std::move(compiled.ops));
  Simulation simulation{{}, memory_of(program, allocation, job.machine.tile.memory), {}};
  const bool with_values = (options.values || options.check) && simulation.memory.fits;
  simulation.profile = with_values
                           ? run_with_values(job, compiled, allocation, options.check, result)
                           : simulate(program, job.machine);
  simulation.ops = simulated_ops(result.ops, program, job.machine, simulation.profile, allocation);
  result.simulation = std::move(simulation);
  if (options.values) {
    unpack_outputs(job.workload, result.outputs);
  }
  return with_parts_joined(std::move(result));
}

}  // namespace tilesim
