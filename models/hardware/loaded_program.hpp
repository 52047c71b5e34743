#pragma once

#include <vector>

#include "models/hardware/decoder.hpp"
#include "models/hardware/profile.hpp"

namespace tilesim::hardware {

/// The fields of a statement that every tile reads, packed together for the CPU's cache.
struct DecodedStatement {
  TileSet tiles{};
  TileSetId set{};
  StatementKind kind{};
  const DecodedAction* action = nullptr;

  bool is_transfer() const {
    return kind == StatementKind::GatewayTransfer || kind == StatementKind::LinkTransfer;
  }

  /// The state of the tiles that take part, if it is a transfer.
  TileState transfer_state() const {
    return kind == StatementKind::LinkTransfer ? TileState::Link : TileState::Host;
  }

  /// Calls `visit` with the number of each tile that waits for the statement's sync.
  template <class Visit>
  void for_each_waiting_tile(const Visit& visit) const {
    for (Count i = 0; kind == StatementKind::Barrier && i < tiles.size; ++i) {
      visit(index(tiles.at(i)));
    }
    action->times.for_each([&](Count tile, Cycles /*time*/) { visit(tile); });
  }
};

/// A program with its statements decoded. The replicas share it.
struct LoadedProgram {
  LoadedProgram(const Program& loaded, Decoder& decoder);

  bool has(StatementKind kind) const {
    return std::ranges::count(statements, kind, &DecodedStatement::kind) > 0;
  }

  /// Whether tile 0 takes part in every transfer over the links, so that no two can overlap.
  bool has_serial_link_transfers() const {
    return std::ranges::all_of(statements, [](const DecodedStatement& statement) {
      return statement.kind != StatementKind::LinkTransfer ||
             statement.action->times.of(TileId{0}) != nullptr;
    });
  }

  /// Whether any transfer moves data to or from a medium.
  bool uses(Medium medium) const;

  /// How many of the statements before this one have work that varies.
  Count varying_before(StatementId statement) const {
    return std::ranges::lower_bound(varying, statement) - varying.begin();
  }

  const Program& program;
  std::vector<DecodedStatement> statements;
  std::vector<StatementId> varying;  ///< The statements whose work varies, in ascending order.
};

}  // namespace tilesim::hardware
