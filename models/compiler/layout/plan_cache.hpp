#pragma once

#include <map>

#include "models/compiler/layout/neighbours.hpp"
#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler {

/// Plans each operation once for each way in which its inputs lie. It also makes equal layouts one
/// object, so that they can be compared by their addresses.
class PlanCache {
 public:
  using Plan = std::shared_ptr<const OpPlan>;

  PlanCache(const PlanTarget& target, const TempLimits& limits, NeighbourTable neighbours)
      : m_target(target), m_limits(limits), m_neighbours(std::move(neighbours)) {}

  /// `first` is the first member's op.
  Plan plan(const Op& first, PlanRequests members);

  /// Whether an op's plan is the same however its inputs lie.
  static bool chooses_layouts(const Op& op);
  /// The plan of such an op, ahead of its turn.
  Plan peek(const Op& op);
  /// The plan of a concat that creates its first input within `whole`. It is not cached.
  Plan append(const PlanRequest& concat, const SharedLayout& whole);
  /// Plans those of the ops that choose their layouts, side by side on all the cores.
  void plan_ahead(std::span<const Op* const> ops);

  /// Whether an op is a view that can be undone: a reshape or a transpose.
  static bool can_look_through(const Op& op);
  /// The layout of such a view's input from which its plan gives exactly `result`. Null if that
  /// would have too many pieces.
  SharedLayout layout_before_view(const Op& view, const SharedLayout& result);

  /// Frees the plans of an op's operation, which are large.
  void forget(const Op& op) { m_plans.erase(op.operation); }

  SharedLayout canonical(const SharedLayout& layout);

  /// The layout that a plan would give an input that has none yet.
  SharedLayout preferred_layout(const InputRequirement& input) {
    return input.storage_layout ? canonical(input.storage_layout()) : input.layout;
  }

 private:
  /// What a plan depends on, by input.
  struct InputState {
    std::vector<SharedLayout> layouts;
    std::vector<bool> is_last_use;

    auto operator<=>(const InputState&) const = default;
  };

  static InputState state_of(const Op& op, const PlanRequest& request);
  /// The state once the inputs that had no place lie where the plan put them. The same plan then
  /// serves a later op on the same tensors, such as a recomputation.
  static InputState once_placed(InputState state, const OpPlan& plan);
  static PlanRequest lone_member(const Op& op);
  std::shared_ptr<OpPlan> new_plan(const Op& first, PlanRequests members) const;
  Plan with_canonical_layouts(std::shared_ptr<OpPlan> plan);

  PlanTarget m_target;
  const TempLimits& m_limits;
  NeighbourTable m_neighbours;
  std::map<SharedOperation, std::map<InputState, Plan>> m_plans;
  /// By shape and number of pieces.
  std::map<std::pair<Shape, std::size_t>, std::vector<std::weak_ptr<const Layout>>> m_layouts;
};

}  // namespace tilesim::compiler
