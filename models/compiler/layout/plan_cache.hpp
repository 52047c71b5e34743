#pragma once

#include <map>

#include "models/compiler/passes/schedule.hpp"

namespace tilesim {

/// Plans each operation once for each way in which its inputs lie. It also makes equal layouts one
/// object, so that they can be compared by their addresses.
class PlanCache {
 public:
  using Plan = std::shared_ptr<const UnitPlan>;

  PlanCache(const Schedule& schedule, const Machine& machine, TileSet tiles)
      : m_schedule(schedule), m_machine(machine), m_tiles(tiles) {}

  /// `first` is the first member's op.
  Plan plan(const Op& first, std::span<const Member> members);

  /// Whether an op's plan is the same however its inputs lie.
  bool chooses_layouts(const Op& op) const;
  /// The plan of such an op, ahead of its turn.
  Plan peek(const Op& op);
  /// Plans those of the ops that choose their layouts, side by side on all the cores.
  void plan_ahead(std::span<const Op* const> ops);

  /// Frees the plans of an op's operation, which are large.
  void forget(const Op& op) { m_plans.erase(op.definition); }

  SharedLayout canonical(const SharedLayout& layout);

  /// The layout that a plan would give an input that has none yet.
  SharedLayout preferred_layout(const WantedInput& input) {
    return input.at_rest ? canonical(input.at_rest()) : input.layout;
  }

 private:
  /// The inputs' layouts, and which may be overwritten.
  using InputState = std::pair<std::vector<SharedLayout>, std::vector<bool>>;

  Member lone_member(const Op& op) const;
  std::unique_ptr<UnitPlan> new_plan(const Op& first, std::span<const Member> members) const;
  Plan with_canonical_layouts(std::unique_ptr<UnitPlan> plan);

  const Schedule& m_schedule;
  const Machine& m_machine;
  TileSet m_tiles;
  std::map<DefinitionId, std::map<InputState, Plan>> m_plans;
  /// By shape and number of pieces.
  std::map<std::pair<Shape, std::size_t>, std::vector<std::weak_ptr<const Layout>>> m_layouts;
};

}  // namespace tilesim
