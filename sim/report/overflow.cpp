// The messages for a run or a plan that does not fit in memory.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "models/core/wording.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"
#include "sim/report/training.hpp"
#include "sim/run/fitting_settings.hpp"

namespace tilesim::report {
namespace {

std::string bytes_text(Bytes bytes) {
  return counted(bytes.count(), "byte");
}

std::string run_overflow(const run::MemoryResult& memory, const Machine& machine) {
  return fmt::format(
      "does not fit: {} needs {} and has {} ({} of {} over), and its largest users are {}",
      fullest_tile_text(memory, machine), bytes_text(memory.fullest.total()),
      with_commas(machine.tile.memory.count()), with_commas(memory.tiles_over),
      counted(std::ssize(memory.per_tile), "tile"), memory_users_text(memory.users));
}

std::string plan_overflow(const run::MemoryBound& bound, const Machine& machine) {
  std::string need =
      fmt::format("does not fit: a tile{} needs at least {} and has {}",
                  machine.chips > 1 ? fmt::format(" of chip {}", bound.place.chip) : "",
                  bytes_text(bound.tile_bytes), with_commas(machine.tile.memory.count()));
  if (bound.tensors.empty()) {
    return need;
  }
  return fmt::format(
      "{}; {} of tensors must be live at once on {}, and the largest are {}", need,
      size_text(bound.tensor_bytes),
      counted(bound.tiles, bound.place.tiles == compiler::TileGroup::Io ? "IO tile" : "tile"),
      memory_users_text(bound.tensors));
}

std::string stacks_cause(const Machine& machine) {
  return fmt::format("the stacks alone take {}; raise machine.tile.memory",
                     bytes_text(machine.overhead.stack));
}

std::string io_tiles_cause(const compiler::RunSettings& run) {
  return fmt::format("the IO tiles cannot hold what passes through them; raise run.io_tiles{}",
                     run.overlaps_host() ? ", or leave run.host_overlap out" : "");
}

/// Advice on shrinking or spreading a workload. The user of a config.json writes no tensors or ops,
/// and so is told the params that do the same.
std::string size_advice(const run::Result& result, const std::string& for_workload) {
  if (!result.has_model_params || result.training) {
    return for_workload;
  }
  const bool has_remote = result.machine.remote.bandwidth.count() > 0;
  return fmt::format("raise params.tensor_parallel, {}lower params.context, {}or use more tiles",
                     result.run.place.is_automatic() ? "" : "set run.place=chips, ",
                     has_remote ? "set params.weights or params.cache to remote, " : "");
}

/// Serialising the batch is not named, since that may need more memory. Only a trial can tell.
constexpr const char* smaller_tensors = "make the largest tensors smaller, or use more tiles";

/// The remedy for tensors that are always live. Moving weights away helps only if enough of them
/// lie idle while the largest op runs, since an op needs its own inputs on the chip wherever they
/// are kept.
std::string always_live_remedy(Bytes tile_need, const run::Result& result) {
  const run::MemoryBound& bound = result.memory_bound.value();
  const Bytes excess = (tile_need - result.machine.tile.memory) * bound.tiles;
  const Bytes idle = bound.weight_bytes - bound.largest_op.bytes;
  if (idle < excess) {
    return smaller_tensors;
  }
  const bool can_load =
      result.machine.remote.bandwidth.count() > 0 && idle - bound.own_weight_bytes >= excess;
  return fmt::format("{}spread the ops over more chips with run.place, or use more tiles",
                     can_load ? "give weights location: remote, " : "");
}

/// The cause of an overflow by tensors that are too large whatever the plans are.
std::string tensors_cause(const run::MemoryBound& bound, const run::Result& result) {
  if (bound.place.tiles == compiler::TileGroup::Io) {
    return io_tiles_cause(result.run);
  }
  if (bound.is_mapped) {
    return "mappings put too much on one tile; spread those tensors over more";
  }
  const Bytes room = (result.machine.tile.memory - result.machine.overhead.stack) * bound.tiles;
  if (bound.largest_op.bytes > room) {
    return fmt::format("the inputs of '{}' alone take {}, and its chip has room for {}; {}",
                       printable(bound.largest_op.name), size_text(bound.largest_op.bytes),
                       size_text(room),
                       size_advice(result, "make that op smaller, or use more tiles"));
  }
  if (result.training) {
    return training_overflow_cause(result, bound.parts, "the chip's memory");
  }
  if (bound.weight_bytes * 2 > bound.tensor_bytes) {
    return fmt::format("weights alone take {} of the chip; {}", size_text(bound.weight_bytes),
                       size_advice(result, always_live_remedy(bound.tile_bytes, result)));
  }
  return fmt::format("tensors that must be live at once take {} of the chip; {}",
                     size_text(bound.tensor_bytes), size_advice(result, smaller_tensors));
}

/// What the fullest tile holds of inputs that were cast to a type that it can compute in.
Bytes widened_bytes(const run::MemoryResult& memory) {
  Bytes bytes;
  for (const MemoryUser& user : memory.users) {
    if (user.owner != no_owner && user.name.find("widened input") != std::string::npos) {
      bytes += user.bytes;
    }
  }
  return bytes;
}

/// Whether the fullest tile is far fuller than its chip's mean, which would fit.
bool is_uneven(const run::MemoryResult& memory, const Machine& machine) {
  constexpr Count far_fuller = 4;
  const Count first = index(memory.fullest_tile) / machine.tiles * machine.tiles;
  Bytes on_chip;
  for (const Bytes bytes : std::span(memory.per_tile).subspan(first, machine.tiles)) {
    on_chip += bytes;
  }
  const Bytes mean(on_chip.count() / machine.tiles);
  return mean <= machine.tile.memory && memory.fullest.total() > mean * far_fuller;
}

std::string run_cause(const run::MemoryResult& memory, const run::Result& result) {
  const Machine& machine = result.machine;
  const TileUsage& tile = memory.fullest;
  const Bytes code = run::program_bytes(tile);
  const Bytes always_live = tile[Category::AlwaysLive];
  const Bytes transient = tile.total() - code - always_live - tile[Category::Stacks];
  if (code + tile[Category::Stacks] > machine.tile.memory ||
      code > std::max(always_live, transient)) {
    return fmt::format(
        "code and vertex state take {} of it, and grow with each op, batch slice and serial round; "
        "raise machine.tile.memory, or spread the ops over more chips",
        bytes_text(code));
  }
  if (result.run.io_tile_set(machine).contains(
          id_at<TileId>(index(memory.fullest_tile) % machine.tiles))) {
    return io_tiles_cause(result.run);
  }
  if (result.memory_bound && result.memory_bound->tile_bytes > machine.tile.memory) {
    return tensors_cause(*result.memory_bound, result);
  }
  if (is_uneven(memory, machine)) {
    return "the other tiles are far emptier; " +
           size_advice(result, "spread what it holds over more tiles, by a mapping or a partition");
  }
  if (const Bytes widened = widened_bytes(memory); tile.total() - widened <= machine.tile.memory) {
    return fmt::format(
        "widened copies of an op's inputs take {} of it; give its inputs one type that the tiles "
        "compute in, such as half, or use more tiles",
        bytes_text(widened));
  }
  if (memory.training) {
    return training_overflow_cause(result, memory.training->fullest_tile, "the tile's memory");
  }
  if (always_live > transient) {
    return fmt::format("tensors that are always live take {} of it; {}", bytes_text(always_live),
                       size_advice(result, always_live_remedy(tile.total(), result)));
  }
  return fmt::format("inputs, results and temporaries take {} of it; {}", bytes_text(transient),
                     size_advice(result, smaller_tensors));
}

/// The allocated memory, or null for a plan that has only a lower bound.
const run::MemoryResult* allocated_memory(const run::Result& result) {
  if (result.simulation) {
    return &result.simulation->memory;
  }
  return result.planned_overflow ? &*result.planned_overflow : nullptr;
}

}  // namespace

std::string overflow_message(const run::Result& result) {
  const run::MemoryResult* memory = allocated_memory(result);
  return memory != nullptr ? run_overflow(*memory, result.machine)
                           : plan_overflow(result.memory_bound.value(), result.machine);
}

std::string overflow_cause(const run::Result& result) {
  if (result.machine.overhead.stack >= result.machine.tile.memory) {
    return stacks_cause(result.machine);
  }
  const run::MemoryResult* memory = allocated_memory(result);
  return memory != nullptr ? run_cause(*memory, result)
                           : tensors_cause(result.memory_bound.value(), result);
}

std::string slowdown_message(double slowdown) {
  const auto change = std::llround(percent * (slowdown - 1));
  std::string effect = fmt::format("{:.1f} times as long", slowdown);
  if (change == 0) {
    effect = "about as long";
  } else if (slowdown < 2) {
    effect = fmt::format("{}% {}", std::abs(change), change > 0 ? "longer" : "less time");
  }
  return fmt::format("with the following settings, the run is estimated to take {}", effect);
}

}  // namespace tilesim::report
