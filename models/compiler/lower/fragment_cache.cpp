#include "models/compiler/lower/fragment_cache.hpp"

#include "models/compiler/lower/lower_instruction.hpp"

namespace tilesim::compiler {

bool FragmentCache::Entry::is_stale() const {
  return std::ranges::any_of(objects, [](const auto& object) { return object.expired(); });
}

void FragmentCache::begin_lowering(Entry& entry, const Instruction& instruction,
                                   const PlannedModule& module) {
  // The task has its own copies, since the layout pass goes on changing the module.
  std::vector<Argument> arguments;
  for (const TensorId argument : arguments_of(instruction)) {
    arguments.push_back({module[argument].layout, module[argument].type});
  }
  entry.lowering.emplace([this, &entry, instruction, arguments] {
    entry.fragment = lower_instruction(instruction, arguments, m_machine);
    m_on_lowered(entry.fragment.program);
  });
}

FragmentCache::Entry& FragmentCache::entry_for(const Instruction& instruction,
                                               const PlannedModule& module) {
  if (std::holds_alternative<RunTransfer>(instruction.content)) {
    begin_lowering(m_transfers.emplace_back(), instruction, module);
    return m_transfers.back();
  }
  Key key{.kind = instruction.content.index(),
          .tiles = {instruction.tiles.first, instruction.tiles.size}};
  std::vector<std::weak_ptr<const void>> objects;
  const auto depend_on = [&](const std::shared_ptr<const void>& object) {
    key.objects.push_back(object.get());
    objects.push_back(object);
  };
  for (const TensorId argument : arguments_of(instruction)) {
    depend_on(module[argument].layout);
    key.types.push_back(module[argument].type);
  }
  if (const auto* run = std::get_if<RunPlan>(&instruction.content)) {
    depend_on(run->plan);
  } else if (const auto* copy = std::get_if<Rearrange>(&instruction.content)) {
    key.phase = copy->phase;
    key.clears_padding = copy->clears_padding;
  } else if (const auto* copies = std::get_if<CopyOnTiles>(&instruction.content)) {
    key.phase = copies->phase;
  } else if (const auto* ring = std::get_if<RingCopy>(&instruction.content)) {
    key.phase = ring->phase();
  }
  const auto [found, is_new] = m_entries.try_emplace(std::move(key));
  Entry& entry = found->second;
  if (is_new || entry.is_stale()) {
    entry.objects = std::move(objects);
    begin_lowering(entry, instruction, module);
  }
  return entry;
}

void FragmentCache::start(const Instruction& instruction, const PlannedModule& module) {
  if (!std::holds_alternative<CallFunction>(instruction.content) &&
      !std::holds_alternative<RunTransfer>(instruction.content)) {
    entry_for(instruction, module);
  }
}

void FragmentCache::lower(const PlannedModule& module) {
  m_by_instruction.clear();
  m_transfers.clear();
  std::erase_if(m_entries, [](const auto& known) { return known.second.is_stale(); });
  std::vector<std::pair<const Instruction*, Entry*>> needed;
  const auto look_up = [&](const Instruction& instruction) {
    if (!std::holds_alternative<CallFunction>(instruction.content)) {
      needed.emplace_back(&instruction, &entry_for(instruction, module));
    }
  };
  for (const auto& [number, body] : module.functions) {
    std::ranges::for_each(body, look_up);
  }
  std::ranges::for_each(module.main, look_up);
  for (const auto& [instruction, entry] : needed) {
    try {
      if (entry->lowering) {
        entry->lowering->wait();
        entry->lowering.reset();
      }
    } catch (const InputError& error) {
      throw m_blame(error, *instruction);
    }
    m_by_instruction.emplace(instruction, &entry->fragment);
  }
}

}  // namespace tilesim::compiler
