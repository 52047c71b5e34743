#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/program/binding.hpp"
#include "models/program/exchange.hpp"
#include "models/program/transfer.hpp"
#include "models/program/vertex.hpp"

namespace tilesim {

enum class ActionId : std::int32_t {};
enum class StepId : std::int32_t {};
enum class FunctionId : std::int32_t {};
enum class TileSetId : std::int32_t {};

struct Launch {
  TileId tile{};
  std::unique_ptr<const Vertex> vertex;
};

/// A compute set. It needs no sync: each tile runs its own vertices and goes on.
struct Compute {
  std::vector<Launch> launches;  ///< By tile, and on each in the order of launching.

  std::span<const Launch> on(TileId tile) const;
};

/// A sync that every tile of the set waits for.
struct Barrier {};

/// What a step does. Steps that do the same to other variables share one, so that a repeated layer
/// is built, verified and priced once. On the simulated tiles each still has its own code.
struct Action {
  std::variant<Compute, Exchange, Barrier, Transfer> content;
  std::vector<VariableId> variables{};  ///< All that it names, ascending.
};

/// What a step's cycles are spent on. The gap to the estimate is explained in these terms.
enum class Activity : std::uint8_t {
  Kernels,
  Rearranging,
  Exchange,
  Sync,  ///< And control.
  Propagation,
  Imbalance,  ///< Kernels that were priced as even. What they would then take counts as Kernels.
};
inline constexpr Count activity_count = 6;

/// A leaf of the program. Tiles outside its set skip it, so disjoint sets run side by side.
struct Step {
  TileSetId tiles{};
  OwnerId owner{};
  std::string phase;
  Activity activity{};
  ActionId action{};
  std::vector<VariableId> variables;  ///< In place of the action's.
};

struct Node;
using Sequence = std::vector<Node>;

struct Repeat {
  Count times = 0;
  bool work_varies = false;  ///< Its vertices may present other work in each iteration.
  Sequence body;
};

struct Call {
  FunctionId function{};
  std::optional<Count> iteration{};  ///< For a body whose work varies, as in an unrolled loop.
};

/// A part of the step loop that runs only in some of its turns, as a pipeline fills and drains.
struct Guarded {
  Interval turns;
  Sequence body;
};

struct Node {
  std::variant<StepId, Repeat, Call, Guarded> content;
};

/// A preloaded variable whose elements are all one value.
struct Constant {
  VariableId variable{};
  double value = 0;
};

/// A bulk-synchronous program for one chip. Nothing in it branches on a value.
struct Program {
  std::vector<TileSet> tile_sets;
  std::vector<Label> labels;
  std::vector<Variable> variables;
  std::vector<Constant> constants;
  std::vector<Action> actions;
  std::vector<Step> steps;
  std::vector<Sequence> functions;  ///< Each calls only earlier ones.
  Sequence main;
  /// The barrier that begins each turn of the step loop, if there is one. All chips meet at it.
  std::optional<StepId> step_sync;
  Interval steady_turns;  ///< Those of the step loop in which every guard behaves alike.

  const Variable& operator[](VariableId id) const { return variables[index(id)]; }
  const Action& operator[](ActionId id) const { return actions[index(id)]; }
  const Step& operator[](StepId id) const { return steps[index(id)]; }
  const Label& operator[](LabelId id) const { return labels[index(id)]; }
  const TileSet& operator[](TileSetId id) const { return tile_sets[index(id)]; }
  const Sequence& operator[](FunctionId id) const { return functions[index(id)]; }

  Binding binding_of(const Step& step) const {
    return {(*this)[step.action].variables, step.variables};
  }
};

/// Visits every region that an action touches, with the tile that touches it.
void for_each_access(const Action& action,
                     const std::function<void(TileId, const Region&, Access)>& visit);

}  // namespace tilesim
