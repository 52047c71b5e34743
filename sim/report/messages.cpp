// What a run that fails says on standard error.
#include <algorithm>

#include <fmt/format.h>

#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"

namespace tilesim {
namespace {

std::string advice_of(const PlannedOp& op, Bytes need, const Machine& machine) {
  return fmt::format("{}: op '{}' {}", op.origin.text(), printable(op.name),
                     op.advice(machine, need - machine.tile.memory));
}

/// Of the ops with advice, the one that owns the fullest tile's largest tenant.
const PlannedOp* largest_owner(const Result& result) {
  for (const Tenant& tenant : result.simulation->memory.tenants) {
    const auto op = std::ranges::find_if(result.ops, [&](const PlannedOp& candidate) {
      return std::ranges::count(candidate.owners, tenant.owner) > 0;
    });
    if (op != result.ops.end() && op->advice) {
      return &*op;
    }
  }
  return nullptr;
}

}  // namespace

std::string tenants_text(const MemoryResult& memory) {
  constexpr std::size_t most_tenants = 3;
  constexpr std::size_t name_width = 48;
  std::vector<std::string> parts;
  for (const Tenant& tenant :
       std::span(memory.tenants).first(std::min(memory.tenants.size(), most_tenants))) {
    parts.push_back(
        fmt::format("{} {}", printable(tenant.name, name_width), size_text(tenant.bytes)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string fullest_tile_text(const MemoryResult& memory, const Machine& machine) {
  const Count tile = index(memory.fullest_tile);
  return std::ssize(memory.per_tile) > machine.tiles
             ? fmt::format("tile {} of chip {}", tile % machine.tiles, tile / machine.tiles)
             : fmt::format("tile {}", tile);
}

std::string overflow_message(const Result& result) {
  const MemoryResult& memory = result.simulation->memory;
  const Machine& machine = result.machine;
  const bool is_io_tile = result.run.io_tile_set(machine).contains(
      id_at<TileId>(index(memory.fullest_tile) % machine.tiles));
  return fmt::format(
      "does not fit: {} needs {} bytes and has {} ({} of {} over), and its largest tenants "
      "are {}; {}, or raise machine.tile.memory",
      fullest_tile_text(memory, machine), with_commas(memory.fullest.total().count()),
      with_commas(machine.tile.memory.count()), with_commas(memory.tiles_over),
      counted(std::ssize(memory.per_tile), "tile"), tenants_text(memory),
      is_io_tile ? "it is an IO tile, so raise run.io_tiles, leave run.host_overlap out"
                 : "spread the tensors over more tiles, make them smaller");
}

std::optional<std::string> memory_advice(const Result& result) {
  if (const PlannedOp* op = result.simulation ? largest_owner(result) : nullptr) {
    return advice_of(*op, result.simulation->memory.fullest.total(), result.machine);
  }
  for (const PlannedOp& op : result.ops) {
    if (op.advice && op.estimate.temp_bytes > result.machine.tile.memory) {
      return advice_of(op, op.estimate.temp_bytes, result.machine);
    }
  }
  return std::nullopt;
}

std::string check_message(std::span<const OutputCheck> checks) {
  const OutputCheck& wrong = *std::ranges::find_if_not(checks, &OutputCheck::passed);
  if (wrong.is_all_nan) {
    return fmt::format(
        "check failed: every value of output '{}' is NaN, so nothing can be compared; give it "
        "inputs for which it is defined, or use wider types",
        printable(wrong.name));
  }
  return fmt::format(
      "check failed: output '{}' is {:.3g} from the reference, and may be {:.3g}; if its values "
      "overflow or lose precision, use wider types, and otherwise please report it",
      printable(wrong.name), wrong.error, wrong.tolerance);
}

}  // namespace tilesim
