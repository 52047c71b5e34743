#include "sim/run/training_memory.hpp"

#include <map>

namespace tilesim::run {
namespace {

/// Tells what the storages of one chip's program hold.
class StorageParts {
 public:
  StorageParts(const compiler::Workload& workload, const Program& program, const Liveness& liveness)
      : m_graph(workload.schedule.graph), m_program(program), m_liveness(liveness) {
    for (const compiler::Value& value : m_graph.values) {
      if (value.portion) {
        m_tensors.emplace(value.name, &m_graph.source_traits[value.portion->tensor]);
      }
    }
  }

  MemoryPart of(std::size_t position) const {
    const Storage& storage = m_program.storages[position];
    if (storage.role == "stash") {
      return MemoryPart::Stashes;
    }
    if (storage.purpose != Purpose::Tensor) {
      return MemoryPart::Activations;
    }
    // A tensor's storage has its name, and so has the one that a remote tensor is loaded into.
    if (const auto tensor = m_tensors.find(storage.name); tensor != m_tensors.end()) {
      const compiler::SourceTraits& traits = *tensor->second;
      if (storage.is_preloaded || traits.location != compiler::Location::Chip) {
        return memory_part_of(traits);
      }
    }
    return waits_for_update(position) ? MemoryPart::Gradients : MemoryPart::Activations;
  }

 private:
  bool has_role(OwnerId owner, compiler::OpRole role) const {
    return owner != no_owner && m_graph.ops[index(owner)].context.role == role;
  }

  /// A step with no accumulators keeps each weight's gradient where the backward pass made it.
  bool waits_for_update(std::size_t position) const {
    const std::optional<StatementId> last_use =
        m_liveness.statements[m_liveness.of_storages[position].last];
    return last_use && has_role(m_program[*last_use].owner, compiler::OpRole::Update) &&
           !has_role(m_program.storages[position].owner, compiler::OpRole::Update);
  }

  const compiler::Graph& m_graph;
  const Program& m_program;
  const Liveness& m_liveness;
  std::map<std::string_view, const compiler::SourceTraits*> m_tensors;  ///< By name.
};

/// A tile's need, with all its variables counted as activations.
MemoryParts undivided(const TileUsage& tile) {
  MemoryParts parts;
  parts[MemoryPart::Gaps] = tile[Category::Gaps];
  parts[MemoryPart::Activations] = tile.data - tile[Category::Gaps];
  parts[MemoryPart::Code] = tile.total() - tile.data;
  return parts;
}

std::vector<MemoryParts> parts_by_tile(const compiler::Workload& workload, const Program& program,
                                       const Allocation& allocation) {
  std::vector<MemoryParts> tiles;
  std::ranges::transform(allocation.tiles, std::back_inserter(tiles), undivided);
  const StorageParts storage_parts(workload, program, allocation.liveness);
  for (std::size_t i = 0; i < program.storages.size(); ++i) {
    const Lifetime& life = allocation.liveness.of_storages[i];
    const MemoryPart part = life.is_used() ? storage_parts.of(i) : MemoryPart::Activations;
    if (part == MemoryPart::Activations) {
      continue;
    }
    for (const Variable& variable : *program.storages[i].variables) {
      if (life.contains(allocation.tiles[index(variable.tile)].fullest_moment)) {
        tiles[index(variable.tile)][part] += variable.bytes();
        tiles[index(variable.tile)][MemoryPart::Activations] -= variable.bytes();
      }
    }
  }
  return tiles;
}

}  // namespace

MemoryPart memory_part_of(const compiler::SourceTraits& traits) {
  switch (traits.role) {
    case compiler::SourceRole::Accumulator:
      return MemoryPart::Gradients;
    case compiler::SourceRole::OptimiserState:
      return MemoryPart::OptimiserState;
    case compiler::SourceRole::Scalar:
      return MemoryPart::Activations;
    default:
      return traits.is_weight ? MemoryPart::Weights : MemoryPart::Activations;
  }
}

TrainingMemory training_memory_of(const compiler::Workload& workload,
                                  std::span<const Program> programs,
                                  std::span<const Allocation> allocations, TileId fullest) {
  TrainingMemory memory;
  Count number = 0;
  for (std::size_t chip = 0; chip < programs.size(); ++chip) {
    MemoryParts& sum = memory.chips.emplace_back();
    for (const MemoryParts& tile : parts_by_tile(workload, programs[chip], allocations[chip])) {
      std::ranges::transform(sum.amounts, tile.amounts, sum.amounts.begin(), std::plus{});
      if (number++ == index(fullest)) {
        memory.fullest_tile = tile;
      }
    }
  }
  return memory;
}

}  // namespace tilesim::run
