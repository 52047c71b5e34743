#include "models/hardware/sync_order.hpp"

#include <boost/dynamic_bitset.hpp>

namespace tilesim::hardware {
namespace {

bool includes(TileSet outer, TileSet inner) {
  return outer.contains(inner.first) && outer.contains(inner.at(inner.size - 1));
}

bool overlap(TileSet a, TileSet b) {
  return a.contains(b.first) || b.contains(a.first);
}

/// Follows every path through a program, and tracks which tile sets have *caught up*: at least one
/// of their tiles has a clock that is not behind the time at which the held tiles went on. A sync
/// waits for the last tile of its set, so that of such a set cannot fall in the kernel's past.
class CatchUpAnalysis {
 public:
  /// Where tiles are held back.
  enum class Hold : std::uint8_t { AtTransfers, AtCalls };

  CatchUpAnalysis(const LoadedProgram& loaded, Hold hold)
      : m_loaded(loaded), m_sets(loaded.program.tile_sets), m_hold(hold) {
    m_caught_up.resize(m_sets.size(), true);
  }

  bool is_safe() && {
    follow(m_loaded.program.main);
    return m_is_safe;
  }

 private:
  void follow(const Sequence& sequence) {
    for (const Node& node : sequence) {
      if (const auto* statement = std::get_if<StatementId>(&node.content)) {
        follow(m_loaded.statements[index(*statement)]);
      } else if (const auto* call = std::get_if<Call>(&node.content)) {
        follow(m_loaded.program[call->function]);
      } else if (const auto* loop = std::get_if<Repeat>(&node.content)) {
        follow_loop(*loop);
      } else {
        const boost::dynamic_bitset<> if_skipped = m_caught_up;
        follow(std::get<Guarded>(node.content).body);
        m_caught_up &= if_skipped;
      }
    }
  }

  /// Follows the body again until its start holds only what is true in every iteration.
  void follow_loop(const Repeat& loop) {
    for (Count iteration = 0; iteration < loop.times; ++iteration) {
      const boost::dynamic_bitset<> at_start = m_caught_up;
      follow(loop.body);
      if (at_start.is_subset_of(m_caught_up)) {
        return;
      }
      m_caught_up &= at_start;
    }
  }

  void follow(const DecodedStatement& statement) {
    const StatementKind kind = statement.kind;
    const bool is_entry = kind == StatementKind::FunctionEntry;
    const bool is_sync = kind == StatementKind::Barrier ||
                         (kind != StatementKind::Compute && !statement.action->times.empty());
    // Where tiles are held at transfers, the syncs within the chip are not kernel events.
    const bool is_event =
        m_hold == Hold::AtCalls ? is_sync || is_entry : is_sync && statement.is_transfer();
    const bool has_caught_up = m_caught_up[index(statement.set)];
    m_is_safe = m_is_safe && (has_caught_up || !is_event);
    if (is_event && m_hold == Hold::AtTransfers) {
      hold_at_transfer(statement);
    } else if (is_event && is_entry) {
      hold_at_entry(statement);
    } else if (is_sync && has_caught_up) {
      pass_sync(statement);
    }
  }

  /// The tiles go on when the transfer ends. Only those that took part have reached that time.
  void hold_at_transfer(const DecodedStatement& transfer) {
    for (std::size_t set = 0; set < m_sets.size(); ++set) {
      m_caught_up[set] = transfer.action->times.has_any_of(m_sets[set]);
    }
  }

  /// The tiles go on when the last has arrived, which may be any of the function's.
  void hold_at_entry(const DecodedStatement& entry) {
    for (std::size_t set = 0; set < m_sets.size(); ++set) {
      if (overlap(m_sets[set], entry.tiles) && !includes(m_sets[set], entry.tiles)) {
        m_caught_up[set] = false;
      }
    }
  }

  /// Each tile that waits for a sync catches up with the last of the sync's set.
  void pass_sync(const DecodedStatement& sync) {
    for (std::size_t set = 0; set < m_sets.size(); ++set) {
      if (!m_caught_up[set] && includes(sync.tiles, m_sets[set])) {
        m_caught_up[set] =
            sync.kind == StatementKind::Barrier || sync.action->times.has_any_of(m_sets[set]);
      }
    }
  }

  const LoadedProgram& m_loaded;
  std::span<const TileSet> m_sets;
  Hold m_hold;
  boost::dynamic_bitset<> m_caught_up;  ///< By tile set.
  bool m_is_safe = true;
};

}  // namespace

bool has_serial_transfers(const LoadedProgram& loaded) {
  return CatchUpAnalysis(loaded, CatchUpAnalysis::Hold::AtTransfers).is_safe();
}

bool may_pause_at_calls(const LoadedProgram& loaded) {
  return CatchUpAnalysis(loaded, CatchUpAnalysis::Hold::AtCalls).is_safe();
}

}  // namespace tilesim::hardware
