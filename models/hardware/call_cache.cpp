#include "models/hardware/call_cache.hpp"

namespace tilesim {

std::span<std::optional<Tile>> CallCache::tiles_of(StepId entry) const {
  const TileSet tiles = m_chip.steps[index(entry)].tiles;
  return m_tiles.subspan(index(tiles.first), tiles.size);
}

std::span<StepCycles> CallCache::steps_of(StepId entry) const {
  const Program& program = m_chip.program;
  const Count steps = std::get<FunctionEntry>(program[program[entry].action].content).steps;
  return m_chip.ledger.steps().subspan(index(entry), steps);
}

Counters& CallCache::counters_of(StepId entry) const {
  return m_chip.counters[index(m_chip.steps[index(entry)].set)];
}

CallCache::Totals CallCache::totals_of(StepId entry) const {
  const std::span<const StepCycles> steps = steps_of(entry);
  Totals totals{{}, {steps.begin(), steps.end()}, counters_of(entry)};
  for (const std::optional<Tile>& tile : tiles_of(entry)) {
    totals.tiles.push_back(tile->states());
  }
  return totals;
}

void CallCache::on_entry(StepId entry) {
  const std::span<std::optional<Tile>> tiles = tiles_of(entry);
  Entrance entrance{{}, tiles.front()->cursor().varying_iteration()};
  for (const std::optional<Tile>& tile : tiles) {
    entrance.leads.push_back(tile->clock() - tiles.front()->clock());
  }
  const Step& step = m_chip.program[entry];
  const std::deque<KnownCall>& known = m_known[step.action];
  if (const auto call = std::ranges::find(known, entrance, &KnownCall::entrance);
      call != known.end()) {
    replay(entry, call->added);
  } else {
    m_open[step.tiles] = {entry, std::move(entrance), totals_of(entry)};
  }
}

void CallCache::on_return(StepId step) {
  // A network's first call, its steady ones, and a few more for calls that alternate.
  constexpr std::size_t most_known = 4;
  OpenCall call = std::move(m_open.extract(m_chip.program[step].tiles).mapped());
  Totals added = totals_of(call.entry);
  for (std::size_t i = 0; i < added.tiles.size(); ++i) {
    added.tiles[i].add(call.before.tiles[i], -1);
  }
  for (std::size_t i = 0; i < added.steps.size(); ++i) {
    added.steps[i].add(call.before.steps[i], -1);
  }
  added.counters.add(call.before.counters, -1);
  std::deque<KnownCall>& known = m_known[m_chip.program[call.entry].action];
  if (known.size() == most_known) {
    known.pop_front();
  }
  known.push_back({std::move(call.entrance), std::move(added)});
}

void CallCache::replay(StepId entry, const Totals& added) {
  const std::span<std::optional<Tile>> tiles = tiles_of(entry);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    tiles[i]->skip_call(added.tiles[i]);
  }
  const std::span<StepCycles> steps = steps_of(entry);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].add(added.steps[i], 1);
  }
  counters_of(entry).add(added.counters);
}

}  // namespace tilesim
