#include "models/hardware/bulk_runner.hpp"

#include <algorithm>
#include <utility>

namespace tilesim::hardware {

std::optional<StatementId> BulkRunner::run(Cursor& cursor) {
  while (const std::optional<StatementId> id = cursor.next()) {
    const DecodedStatement& statement = m_chip.statements[index(*id)];
    switch (statement.kind) {
      case StatementKind::Compute:
        if (const std::optional<Count> iteration = cursor.varying_iteration();
            iteration && statement.action->work_varies) {
          compute_iteration(*id, *iteration);
        } else {
          compute(*id);
        }
        break;
      case StatementKind::Exchange:
        exchange(*id);
        break;
      case StatementKind::Barrier:
        if (id == m_chip.program.step_sync) {
          return id;
        }
        barrier(*id);
        break;
      case StatementKind::GatewayTransfer:
      case StatementKind::LinkTransfer:
        if (!statement.action->times.empty()) {
          return id;
        }
        break;
      case StatementKind::FunctionEntry:
        call(*id, cursor);
        break;
      case StatementKind::FunctionReturn:
        return std::nullopt;
    }
  }
  return std::nullopt;
}

void BulkRunner::call(StatementId entry, Cursor& cursor) {
  m_latest_set.reset();  // Tiles that ran on their own may have moved their clocks.
  CallCache::Key key = m_calls.key_of(entry, cursor.varying_iteration());
  if (!m_calls.replay(entry, key)) {
    settle();
    const CallCache::Totals before = m_calls.totals_of(entry);
    run(cursor);
    settle();
    m_calls.remember(entry, std::move(key), before);
  }
  cursor.leave_function();
}

Cycles BulkRunner::latest_clock(StatementId statement) {
  const DecodedStatement& decoded = m_chip.statements[index(statement)];
  if (std::exchange(m_latest_set, decoded.set) != decoded.set) {
    m_latest = std::ranges::max(m_chip.clocks.now_of(decoded.tiles));
  }
  return m_latest;
}

void BulkRunner::account(StatementId id, Cycles start, Cycles finish, Cycles in_sync) {
  m_chip.ledger.add(id, {.total = finish - start, .in_sync = in_sync, .runs = 1});
  m_latest = finish;
}

void BulkRunner::compute(StatementId id) {
  const DecodedAction& action = *m_chip.statements[index(id)].action;
  const std::span<Cycles> clocks = m_chip.clocks.now;
  const Cycles start = latest_clock(id);
  Cycles finish = start;
  action.times.for_each([&](Count tile, Cycles cycles) {
    clocks[tile] += cycles;
    finish = std::max(finish, clocks[tile]);
  });
  ++m_unsettled_runs[&action];
  if (action.work_varies) {
    m_chip.counters_of_varying(id).add(action.counters);
  }
  account(id, start, finish, Cycles(0));
}

void BulkRunner::compute_iteration(StatementId id, Count iteration) {
  const ActionId action = m_chip.program[id].action;
  const auto& vertices = std::get<Compute>(m_chip.program[action].content);
  VaryingWork& work = m_varying.try_emplace(action, vertices, m_chip.machine.tile).first->second;
  const std::span<const Cycles> cycles = work.run(iteration, m_chip.counters_of_varying(id));
  const std::span<const TileId> tiles = work.tiles();
  TileClocks& clocks = m_chip.clocks;
  const Cycles start = latest_clock(id);
  Cycles finish = start;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const Count tile = index(tiles[i]);
    clocks.now[tile] += cycles[i];
    clocks.spent[tile][TileState::Compute] += cycles[i];
    finish = std::max(finish, clocks.now[tile]);
  }
  account(id, start, finish, Cycles(0));
}

void BulkRunner::exchange(StatementId id) {
  const DecodedAction& action = *m_chip.statements[index(id)].action;
  if (action.times.empty()) {
    return;  // No tile waits, so there is no sync.
  }
  const std::span<Cycles> clocks = m_chip.clocks.now;
  const Cycles last_arrival = latest_clock(id);
  const Cycles release = last_arrival + m_chip.machine.sync.cycles;
  action.times.for_each([=](Count tile, Cycles cycles) { clocks[tile] = release + cycles; });
  ++m_unsettled_runs[&action];
  account(id, last_arrival, release + action.times.longest(), release - last_arrival);
}

void BulkRunner::barrier(StatementId id) {
  const Cycles last_arrival = latest_clock(id);
  const Cycles release = last_arrival + m_chip.machine.sync.cycles;
  m_chip.ledger.count_run(id);
  leave_sync(id, {last_arrival, last_arrival, release, release});
}

void BulkRunner::leave_sync(StatementId id, const Release& release) {
  const DecodedStatement& statement = m_chip.statements[index(id)];
  const Cycles in_sync = release.time - release.last_arrival;
  statement.for_each_waiting_tile([&](Count tile) {
    StateCycles& spent = m_chip.clocks.spent[tile];
    spent[TileState::Sync] += in_sync;
    spent[statement.transfer_state()] += release.end - release.time;
    m_chip.clocks.now[tile] = release.end;
  });
  m_chip.ledger.add(id, {.total = release.end - release.last_arrival,
                         .in_sync = in_sync,
                         .waited = release.last_arrival - release.own_last_arrival});
  m_latest_set = statement.set;
  m_latest = release.end;
}

void BulkRunner::settle() {
  TileClocks& clocks = m_chip.clocks;
  for (const auto& unsettled : std::exchange(m_unsettled_runs, {})) {
    const DecodedAction& action = *unsettled.first;
    const Count runs = unsettled.second;
    const bool is_exchange = action.kind == StatementKind::Exchange;
    const TileState state = is_exchange ? TileState::Exchange : TileState::Compute;
    const Cycles in_sync = m_chip.machine.sync.cycles * (is_exchange ? runs : 0);
    action.times.for_each([&](Count tile, Cycles cycles) {
      clocks.spent[tile][state] += cycles * runs;
      clocks.spent[tile][TileState::Sync] += in_sync;
    });
  }
  // For the rest of its time, a tile waited for others to reach a sync.
  for (std::size_t tile = 0; tile < clocks.now.size(); ++tile) {
    clocks.spent[tile][TileState::Idle] += clocks.now[tile] - clocks.spent[tile].total();
  }
}

}  // namespace tilesim::hardware
