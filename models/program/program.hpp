#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/program/code_size.hpp"
#include "models/program/exchange.hpp"
#include "models/program/timetable.hpp"
#include "models/program/transfer.hpp"
#include "models/program/vertex.hpp"

namespace tilesim {

enum class ActionId : std::int32_t {};
enum class StatementId : std::int32_t {};
enum class FunctionId : std::int32_t {};
enum class TileSetId : std::int32_t {};

struct Launch {
  TileId tile{};
  std::unique_ptr<const Vertex> vertex;
};

/// A compute set. It needs no sync: each tile runs its own vertices and goes on.
struct Compute {
  std::vector<Launch> launches;  ///< Sorted by tile, and on each tile in the order of launching.

  std::span<const Launch> on(TileId tile) const;
};

/// A sync that every tile of the set waits for.
struct Barrier {};

/// The marker statements at the start and end of a function whose calls are measured separately.
/// They take no time. Between them, the function's tiles interact with no other tile and with
/// nothing off the chip.
struct FunctionEntry {
  Count statements = 0;  ///< The function's length, including both markers.
};
struct FunctionReturn {};

/// What a statement does. Statements that do the same to different variables share one action, so
/// that a repeated layer is built, verified and timed once. On the simulated tiles, each statement
/// still has its own code.
struct Action {
  std::variant<Compute, Exchange, Barrier, Transfer, FunctionEntry, FunctionReturn> content;
  std::vector<StorageId> storages{};  ///< The storages of all the variables that it names.
  CodeSize code{};
};

/// What a statement's cycles are spent on. The gap to the estimate is explained in these terms.
enum class Activity : std::uint8_t {
  Kernels,
  Rearranging,
  Exchange,
  Sync,  ///< Syncs and control code.
  Propagation,
  Imbalance,  ///< The time lost to uneven work, in kernels that were priced as evenly spread.
};
inline constexpr Count activity_count = 6;

/// A leaf of the program. Tiles outside its set skip it, so disjoint sets run side by side.
struct Statement {
  TileSetId tiles{};
  OwnerId owner{};
  std::string phase;
  Activity activity{};
  ActionId action{};
  std::shared_ptr<const Binding> binding{};  ///< Null if the action names this program's variables.
  /// The statement is one call's copy (*mirror*) of a shared function's statement. It has no code,
  /// and only collects the cycles of that call.
  bool is_call_site_copy = false;

  VariableId actual(VariableId named) const { return binding ? (*binding)(named) : named; }
};

struct Node;
using Sequence = std::vector<Node>;

struct Repeat {
  Count times = 0;
  bool work_varies = false;  ///< Its vertices' work may differ between iterations.
  Sequence body;
};

struct Call {
  FunctionId function{};
  /// The iteration to run, for a body whose work varies, as in an unrolled loop.
  std::optional<Count> iteration{};
  /// The offset from the id of each of the function's statements to that of this call's mirror.
  Count mirror_distance = 0;
};

/// A part of the step loop that runs only in some of its turns, as a pipeline fills and drains.
struct Guarded {
  Turns turns;
  Sequence body;
};

struct Node {
  std::variant<StatementId, Repeat, Call, Guarded> content;
};

/// A bulk-synchronous program for one chip. Nothing in it branches on a value.
struct Program {
  std::vector<TileSet> tile_sets;
  std::vector<Storage> storages;
  std::vector<std::shared_ptr<Action>> actions;  ///< The programs of several chips may share one.
  std::vector<Statement> statements;
  std::vector<Sequence> functions;  ///< A function calls only earlier ones.
  Sequence main;
  /// The barrier that begins each turn of the step loop, if there is one. All chips meet at it.
  std::optional<StatementId> step_sync;
  Timetable timetable;

  const Variable& operator[](VariableId id) const {
    return (*(*this)[storage_of(id)].variables)[position_in_storage(id)];
  }
  const Action& operator[](ActionId id) const { return *actions[index(id)]; }
  const Statement& operator[](StatementId id) const { return statements[index(id)]; }
  const Storage& operator[](StorageId id) const { return storages[index(id)]; }
  const TileSet& operator[](TileSetId id) const { return tile_sets[index(id)]; }
  const Sequence& operator[](FunctionId id) const { return functions[index(id)]; }

  /// The storages that a statement works on, possibly with repeats.
  std::vector<StorageId> storages_of(const Statement& statement) const;
};

/// A piece of program that is written against parameters, such as the statements of one op. A
/// builder can append it any number of times, each time for other tensors.
struct Fragment {
  Program program;
  Count parameters = 0;  ///< The number of leading storages that stand for arguments.
  std::vector<VariableList> results{};
};

/// The storages of all the variables that an action names.
std::vector<StorageId> storages_named_by(const Action& action);

/// Frees a program's vertices and messages, which are most of its size. What is left is enough for
/// allocation, and for hardware that has decoded the actions already and computes no values.
void release_code(Program& program);

/// Visits every region that an action touches, with the tile that touches it.
template <class Visit>
void for_each_access(const Action& action, const Visit& visit) {
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    for (const Launch& launch : compute->launches) {
      launch.vertex->for_each_operand(
          [&](const Region& region, Access access) { visit(launch.tile, region, access); });
    }
  } else if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    for (const Message& message : exchange->messages()) {
      for (const Region& region : exchange->sources(message)) {
        visit(message.sender, region, Access::Read);
      }
      for (Count i = 0; i < message.receiver_count; ++i) {
        exchange->for_each_destination(message, i, [&](const Region& region) {
          visit(exchange->receivers(message)[i], region, Access::Write);
        });
      }
    }
  } else if (const auto* transfer = std::get_if<Transfer>(&action.content)) {
    for (const Movement& movement : transfer->movements) {
      const Access access = movement.direction == Direction::In ? Access::Write : Access::Read;
      for_each_buffer(movement.tensor,
                      [&](TileId tile, const Region& whole) { visit(tile, whole, access); });
    }
  }
}

}  // namespace tilesim
