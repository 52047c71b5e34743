#pragma once

#include <algorithm>
#include <vector>

#include "models/hardware/recorder.hpp"
#include "models/hardware/rendezvous.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

/// Attributes a run's cycles to statements, although tiles run them at different times. Each
/// statement is charged with how far it advances the latest finish time of its tile set.
class StatementLedger {
 public:
  StatementLedger(const Program& program, Recorder* recorder, Count chip)
      : m_statements(program.statements.size()), m_recorder(recorder), m_chip(chip) {
    for (const TileSet& set : program.tile_sets) {
      m_sets.push_back({Rendezvous<Span>(set.size)});
    }
  }

  /// A tile's clock before and after a compute set.
  struct Span {
    Cycles start;
    Cycles finish;
  };

  void count_run(StatementId statement) { ++m_statements[index(statement)].runs; }

  /// For a run of a statement that was timed on all its tiles at once.
  void add(StatementId statement, const StatementCycles& run) {
    m_statements[index(statement)].add(run, 1);
  }

  /// Every tile of the set reports every compute set. `ordinal` counts them as they run.
  void report_compute(TileSetId set, Count ordinal, StatementId statement, Span tile) {
    m_sets[index(set)].compute_sets.pass(
        ordinal,
        [&](Span& latest) {
          latest = {std::max(latest.start, tile.start), std::max(latest.finish, tile.finish)};
        },
        [&](Span latest) {
          m_statements[index(statement)].total += latest.finish - latest.start;
          if (m_recorder != nullptr) {
            m_recorder->note_statement({m_chip, statement, {latest.start, latest.finish}});
          }
        });
  }

  /// Each tile that waited for a sync reports how long it stayed after the last arrival, and how
  /// much of that was the barrier. All report one sync before any can report the next.
  void report_sync(TileSetId set, Count number, StatementId statement, StatementCycles tile) {
    SetRecord& record = m_sets[index(set)];
    if (record.sync != number) {
      record.sync = number;
      record.longest_stay = {};
      m_statements[index(statement)].in_sync += tile.in_sync;
      m_statements[index(statement)].waited += tile.waited;
    }
    if (tile.total > record.longest_stay) {
      m_statements[index(statement)].total +=
          tile.total - std::exchange(record.longest_stay, tile.total);
    }
  }

  std::span<StatementCycles> statements() { return m_statements; }
  std::span<const StatementCycles> statements() const { return m_statements; }

 private:
  struct SetRecord {
    Rendezvous<Span> compute_sets;
    Count sync = -1;
    Cycles longest_stay{};
  };

  std::vector<SetRecord> m_sets;
  std::vector<StatementCycles> m_statements;
  Recorder* m_recorder;
  Count m_chip;
};

}  // namespace tilesim::hardware
