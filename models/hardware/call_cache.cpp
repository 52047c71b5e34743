#include "models/hardware/call_cache.hpp"

#include "models/hardware/add_each.hpp"

namespace tilesim::hardware {

std::span<StatementCycles> CallCache::statements_of(StatementId entry) const {
  const Program& program = m_chip.program;
  const Count statements =
      std::get<FunctionEntry>(program[program[entry].action].content).statements;
  return m_chip.ledger.statements().subspan(index(entry), statements);
}

std::span<Counters> CallCache::counters_of(StatementId entry) const {
  const auto after = id_at<StatementId>(index(entry) + std::ssize(statements_of(entry)));
  const Count first = m_chip.loaded.varying_before(entry);
  return std::span(m_chip.varying_counters)
      .subspan(first, m_chip.loaded.varying_before(after) - first);
}

CallCache::Key CallCache::key_of(StatementId entry, std::optional<Count> iteration) const {
  const std::span<const Cycles> clocks = m_chip.clocks.now_of(tiles_of(entry));
  Key key{{clocks.begin(), clocks.end()}, iteration};
  for (Cycles& lead : key.leads) {
    lead -= clocks.front();
  }
  return key;
}

CallCache::Totals CallCache::totals_of(StatementId entry) const {
  const std::span<const StateCycles> tiles = m_chip.clocks.spent_of(tiles_of(entry));
  const std::span<const StatementCycles> statements = statements_of(entry);
  const std::span<const Counters> counters = counters_of(entry);
  return {{tiles.begin(), tiles.end()},
          {statements.begin(), statements.end()},
          {counters.begin(), counters.end()}};
}

bool CallCache::replay(StatementId entry, const Key& key) {
  const std::deque<KnownCall>& known = m_known[m_chip.program[entry].action];
  const auto call = std::ranges::find(known, key, &KnownCall::key);
  if (call == known.end()) {
    return false;
  }
  const Totals& added = call->added;
  const std::span<Cycles> clocks = m_chip.clocks.now_of(tiles_of(entry));
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    clocks[i] += added.tiles[i].total();
  }
  add_each(m_chip.clocks.spent_of(tiles_of(entry)), added.tiles, 1);
  add_each(statements_of(entry), added.statements, 1);
  add_each(counters_of(entry), added.counters, 1);
  return true;
}

void CallCache::remember(StatementId entry, Key key, const Totals& before) {
  // Enough entries for a network's first call, its steady state, and calls that alternate.
  constexpr std::size_t most_known = 4;
  Totals added = totals_of(entry);
  add_each(added.tiles, before.tiles, -1);
  add_each(added.statements, before.statements, -1);
  add_each(added.counters, before.counters, -1);
  std::deque<KnownCall>& known = m_known[m_chip.program[entry].action];
  if (known.size() == most_known) {
    known.pop_front();
  }
  known.push_back({std::move(key), std::move(added)});
}

}  // namespace tilesim::hardware
