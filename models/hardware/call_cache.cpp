#include "models/hardware/call_cache.hpp"

namespace tilesim::hardware {

std::span<std::optional<Tile>> CallCache::tiles_of(StatementId entry) const {
  const TileSet tiles = m_chip.statements[index(entry)].tiles;
  return m_tiles.subspan(index(tiles.first), tiles.size);
}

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

CallCache::Totals CallCache::totals_of(StatementId entry) const {
  const std::span<const StatementCycles> statements = statements_of(entry);
  const std::span<const Counters> counters = counters_of(entry);
  Totals totals{{}, {statements.begin(), statements.end()}, {counters.begin(), counters.end()}};
  for (const std::optional<Tile>& tile : tiles_of(entry)) {
    totals.tiles.push_back(tile->states());
  }
  return totals;
}

void CallCache::on_entry(StatementId entry) {
  const std::span<std::optional<Tile>> tiles = tiles_of(entry);
  EntryState state{{}, tiles.front()->cursor().varying_iteration()};
  for (const std::optional<Tile>& tile : tiles) {
    state.leads.push_back(tile->clock() - tiles.front()->clock());
  }
  const Statement& statement = m_chip.program[entry];
  const std::deque<KnownCall>& known = m_known[statement.action];
  if (const auto call = std::ranges::find(known, state, &KnownCall::state); call != known.end()) {
    replay(entry, call->added);
  } else {
    m_open[statement.tiles].push_back({entry, std::move(state), totals_of(entry)});
  }
}

void CallCache::on_return(StatementId statement) {
  // Enough entries for a network's first call, its steady state, and calls that alternate.
  constexpr std::size_t most_known = 4;
  std::vector<OpenCall>& open = m_open.at(m_chip.program[statement].tiles);
  OpenCall call = std::move(open.back());
  open.pop_back();
  Totals added = totals_of(call.entry);
  for (std::size_t i = 0; i < added.tiles.size(); ++i) {
    added.tiles[i].add(call.before.tiles[i], -1);
  }
  for (std::size_t i = 0; i < added.statements.size(); ++i) {
    added.statements[i].add(call.before.statements[i], -1);
  }
  for (std::size_t i = 0; i < added.counters.size(); ++i) {
    added.counters[i].add(call.before.counters[i], -1);
  }
  std::deque<KnownCall>& known = m_known[m_chip.program[call.entry].action];
  if (known.size() == most_known) {
    known.pop_front();
  }
  known.push_back({std::move(call.state), std::move(added)});
}

void CallCache::replay(StatementId entry, const Totals& added) {
  const std::span<std::optional<Tile>> tiles = tiles_of(entry);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    tiles[i]->skip_call(added.tiles[i]);
  }
  const std::span<StatementCycles> statements = statements_of(entry);
  for (std::size_t i = 0; i < statements.size(); ++i) {
    statements[i].add(added.statements[i], 1);
  }
  const std::span<Counters> counters = counters_of(entry);
  for (std::size_t i = 0; i < counters.size(); ++i) {
    counters[i].add(added.counters[i]);
  }
}

}  // namespace tilesim::hardware
