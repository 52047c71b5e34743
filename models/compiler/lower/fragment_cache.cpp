#include "models/compiler/lower/fragment_cache.hpp"

#include "models/compiler/lower/lower_instruction.hpp"
#include "models/core/parallel.hpp"

namespace tilesim::compiler {

std::pair<FragmentCache::Entry*, bool> FragmentCache::entry_for(const Instruction& instruction,
                                                                const PlannedModule& module) {
  if (std::holds_alternative<RunTransfer>(instruction.content)) {
    return {&m_transfers.emplace_back(), true};
  }
  Key key{.kind = instruction.content.index(),
          .tiles = {instruction.tiles.first, instruction.tiles.size}};
  Entry entry;
  const auto depend_on = [&](const std::shared_ptr<const void>& object) {
    key.objects.push_back(object.get());
    entry.objects.push_back(object);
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
  const auto [found, is_new] = m_entries.try_emplace(std::move(key), std::move(entry));
  return {&found->second, is_new};
}

void FragmentCache::lower(const PlannedModule& module) {
  m_by_instruction.clear();
  m_transfers.clear();
  std::erase_if(m_entries, [](const auto& known) {
    return std::ranges::any_of(known.second.objects,
                               [](const auto& object) { return object.expired(); });
  });
  std::vector<std::pair<const Instruction*, Fragment*>> missing;
  const auto look_up = [&](const Instruction& instruction) {
    if (std::holds_alternative<CallFunction>(instruction.content)) {
      return;
    }
    const auto [entry, is_new] = entry_for(instruction, module);
    m_by_instruction.emplace(&instruction, &entry->fragment);
    if (is_new) {
      missing.emplace_back(&instruction, &entry->fragment);
    }
  };
  for (const auto& [number, body] : module.functions) {
    std::ranges::for_each(body, look_up);
  }
  std::ranges::for_each(module.main, look_up);
  for_each_in_parallel(std::ssize(missing), [&](Count i) {
    const auto [instruction, fragment] = missing[i];
    try {
      *fragment = lower_instruction(*instruction, module, m_machine);
      m_on_lowered(fragment->program);
    } catch (const InputError& error) {
      throw m_blame(error, *instruction);
    }
  });
}

}  // namespace tilesim::compiler
