#include "sim/run/value_limits.hpp"

#include <numeric>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/core/wording.hpp"
#include "models/tensor/array.hpp"
#include "sim/run/memory_bound.hpp"

namespace tilesim::run {
namespace {

constexpr const char* only_time_it = "run without --check and --dump, which gives the same cycles";

void check_steps(const compiler::RunSettings& run) {
  if (run.micro_batches() > limits::value_micro_batches) {
    throw InputError(
        fmt::format("computing values for {} {} is past the limit of {}",
                    with_commas(run.micro_batches()), run.train ? "micro-batches" : "steps",
                    with_commas(limits::value_micro_batches)),
        "lower run.steps, or run without --check and --dump");
  }
}

void check_tiles(const input::Job& job) {
  const Count tiles = job.workload.run.replicas * job.workload.schedule.chips * job.machine.tiles;
  if (tiles > limits::simulated_tiles) {
    throw InputError(fmt::format("computing values on {} is past the limit of {}",
                                 counted(tiles, "tile"), with_commas(limits::simulated_tiles)),
                     only_time_it);
  }
}

/// What a run holds beside the tiles' memories: each tensor, its copies off the chip, and all that
/// the host receives.
Bytes bytes_off_tiles(const compiler::Workload& workload) {
  const compiler::RunSettings& run = workload.run;
  Bytes bytes;
  for (const compiler::Source& source : workload.sources) {
    const Count requests = source.traits.is_per_request ? workload.schedule.stages : 1;
    const bool is_on_chip = source.traits.location == compiler::Location::Chip;
    bytes += source.type.bytes() * (is_on_chip ? 1 : 1 + run.replicas * requests);
  }
  for (const compiler::Output& output : workload.graph.outputs) {
    if (output.location == compiler::Location::Host) {
      const Bytes each = workload.graph[output.value].type.bytes() + Bytes(sizeof(Array));
      bytes += each * run.micro_batches() * run.replicas;
    }
  }
  return bytes;
}

/// `on_tiles` is for one replica. `qualifier` goes before the total in the message.
void check_bytes(const compiler::Workload& workload, Bytes on_tiles, std::string_view qualifier) {
  const Bytes needed = on_tiles * workload.run.replicas + bytes_off_tiles(workload);
  if (needed > Bytes(limits::value_bytes)) {
    throw InputError(
        fmt::format("computing values would take {}{}, past the limit of {}", qualifier,
                    counted(needed.count(), "byte"), with_commas(limits::value_bytes)),
        only_time_it);
  }
}

}  // namespace

void check_value_limits(const input::Job& job) {
  check_steps(job.workload.run);
  check_tiles(job);
  check_bytes(job.workload, least_bytes_on_tiles(job.workload), "at least ");
}

void check_value_limits(const input::Job& job, std::span<const MemoryMap> maps) {
  check_tiles(job);
  Bytes on_tiles;
  for (const MemoryMap& map : maps) {
    on_tiles = std::accumulate(map.tile_bytes.begin(), map.tile_bytes.end(), on_tiles);
  }
  check_bytes(job.workload, on_tiles, "");
}

}  // namespace tilesim::run
