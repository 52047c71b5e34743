#include "tests/models/hardware/clocked_twin.hpp"

#include <algorithm>
#include <deque>

namespace tilesim {
namespace {

class ClockedChip {
 public:
  ClockedChip(const Program& program, const Machine& machine)
      : m_program(program), m_machine(machine), m_tiles(machine.tiles) {
    m_profile.tiles.resize(machine.tiles);
    unroll(program.main, 0);
  }

  Profile run() && {
    while (true) {
      while (start_statements()) {
      }
      if (std::ranges::all_of(m_tiles, [&](const TileState& tile) { return is_done(tile); })) {
        return m_profile;
      }
      for (Count id = 0; id < m_machine.tiles; ++id) {
        m_profile.tiles[id][spend_clock(m_tiles[id])] += Cycles(1);
      }
      m_profile.cycles += Cycles(1);
    }
  }

 private:
  using State = tilesim::TileState;

  /// One execution of a statement.
  struct Execution {
    const Statement* statement;
    Count iteration;
    std::vector<Count> last_word{};
    Count arrivals = 0;
  };

  struct TileState {
    std::size_t next = 0;
    const Execution* awaited = nullptr;
    std::deque<State> coming;  ///< One entry per clock.
  };

  void unroll(const Sequence& sequence, Count iteration) {
    for (const Node& node : sequence) {
      if (const auto* statement = std::get_if<StatementId>(&node.content)) {
        add_execution(m_program[*statement], iteration);
      } else if (const auto* call = std::get_if<Call>(&node.content)) {
        unroll(m_program[call->function], call->iteration.value_or(iteration));
      } else {
        const auto& loop = std::get<Repeat>(node.content);
        for (Count turn = 0; turn < loop.times; ++turn) {
          unroll(loop.body, loop.work_varies ? turn : iteration);
        }
      }
    }
  }

  void add_execution(const Statement& statement, Count iteration) {
    const auto& content = m_program[statement.action].content;
    if (std::holds_alternative<FunctionEntry>(content) ||
        std::holds_alternative<FunctionReturn>(content)) {
      return;
    }
    m_executions.push_back({&statement, iteration, std::vector<Count>(m_machine.tiles)});
    if (const auto* exchange = std::get_if<Exchange>(&m_program[statement.action].content)) {
      m_executions.back().last_word = clock_exchange(*exchange, m_machine);
      for (const Message& message : exchange->messages()) {
        m_profile.counters.traffic.exchange_sent += message.payload;
        m_profile.counters.traffic.exchange_received += message.payload * message.receiver_count;
      }
    }
  }

  bool is_done(const TileState& tile) const {
    return tile.coming.empty() && tile.awaited == nullptr && tile.next == m_executions.size();
  }

  /// Lets each tile that is free take one statement. Returns whether any did.
  bool start_statements() {
    bool any = false;
    for (Count id = 0; id < m_machine.tiles; ++id) {
      TileState& tile = m_tiles[id];
      if (const Execution* sync = tile.awaited) {
        if (sync->arrivals == m_program[sync->statement->tiles].size) {
          tile.coming.insert(tile.coming.end(), m_machine.sync.cycles.count(), State::Sync);
          tile.coming.insert(tile.coming.end(), sync->last_word[id], State::Exchange);
          tile.awaited = nullptr;
          any = true;
        }
      } else if (tile.coming.empty() && !is_done(tile)) {
        start_statement(id_at<TileId>(id), tile, m_executions[tile.next++]);
        any = true;
      }
    }
    return any;
  }

  void start_statement(TileId id, TileState& tile, Execution& execution) {
    if (!m_program[execution.statement->tiles].contains(id)) {
      return;
    }
    const auto* compute = std::get_if<Compute>(&m_program[execution.statement->action].content);
    if (compute == nullptr) {
      ++execution.arrivals;
      tile.awaited = execution.last_word[index(id)] >= 0 ? &execution : nullptr;
    } else if (!compute->on(id).empty()) {
      tile.coming.assign(clock_compute_set(compute->on(id), m_machine.tile, execution.iteration),
                         State::Compute);
    }
  }

  static State spend_clock(TileState& tile) {
    if (tile.coming.empty()) {
      return State::Idle;
    }
    const State state = tile.coming.front();
    tile.coming.pop_front();
    return state;
  }

  const Program& m_program;
  const Machine& m_machine;
  std::vector<Execution> m_executions;
  std::vector<TileState> m_tiles;
  Profile m_profile;
};

}  // namespace

Profile run_clock_by_clock(const Program& program, const Machine& machine) {
  return ClockedChip(program, machine).run();
}

}  // namespace tilesim
