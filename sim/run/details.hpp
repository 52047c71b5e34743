#pragma once

#include "models/compiler/compile.hpp"
#include "models/hardware/trace.hpp"
#include "models/program/memory/allocation.hpp"

namespace tilesim::run {

/// How charts and traces label a statement.
struct StatementLabel {
  std::string op;  ///< The op's name and slice. Empty for the sync that begins a step.
  std::string phase;
  hardware::TileState state{};
  TileSet tiles;
};

/// The live memory at one moment, on the chip that has the fullest tile.
struct LiveMoment {
  std::optional<StatementId> statement;
  Bytes on_fullest_tile;
  Bytes on_chip;
};

/// The data that only charts and traces need.
struct Details {
  hardware::Trace trace;
  std::vector<std::vector<StatementLabel>> labels{};  ///< By chip of a replica, then by statement.
  std::vector<LiveMoment> live{};

  const StatementLabel& label_of(Count chip, StatementId statement) const {
    return labels[chip % std::ssize(labels)][index(statement)];
  }
};

std::vector<std::vector<StatementLabel>> statement_labels(const compiler::Compiled& compiled,
                                                          const compiler::Schedule& schedule);

std::vector<LiveMoment> live_moments(const Program& program, const Allocation& allocation,
                                     TileId fullest);

}  // namespace tilesim::run
