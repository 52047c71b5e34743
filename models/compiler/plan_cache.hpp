#pragma once

#include <deque>
#include <map>

#include "models/compiler/passes/schedule.hpp"
#include "models/core/parallel.hpp"

namespace tilesim {

/// A plan, and what lowering it added to the programs.
struct CachedPlan {
  std::unique_ptr<UnitPlan> plan;
  std::map<Count, Recording> recordings{};  ///< By chip.
};

/// Plans each op once for each way in which its inputs lie. Equal layouts are made one object, so
/// that their addresses can be keys. Ops that choose their layouts are planned a little ahead of
/// their turn, on other threads.
class PlanCache {
 public:
  PlanCache(const Schedule& schedule, const Machine& machine, TileSet tiles);

  /// `first` is the first member's op.
  std::shared_ptr<CachedPlan> plan(const Op& first, std::span<const Member> members);

  /// The plan of an op that chooses its layouts, ahead of its turn.
  std::shared_ptr<CachedPlan> peek(const Op& op);

  SharedLayout canonical(const SharedLayout& layout);

  /// Where a plan would have an input lie that has no place yet.
  SharedLayout home_of(const WantedInput& input) {
    return input.at_rest ? canonical(input.at_rest()) : input.layout;
  }

  /// For copying from one canonical layout to a new tensor in another.
  Recording& rearrangement(Count chip, const SharedLayout& from, const WantedInput& to,
                           ElementType type) {
    return m_rearrangements[{chip, from, to.layout, to.overwritten, to.padded, to.phase, type}];
  }
  /// The same for a tensor that is there already.
  Recording& filling(Count chip, const SharedLayout& from, const SharedLayout& to,
                     ElementType type) {
    return m_fillings[{chip, from, to, type}];
  }

 private:
  using Situation = std::pair<std::vector<SharedLayout>, std::vector<bool>>;

  struct OperationPlans {
    Count uses_left = 0;
    bool is_begun = false;
    std::map<Situation, std::shared_ptr<CachedPlan>> plans;
  };

  struct Forethought {
    std::unique_ptr<UnitPlan> plan;
    std::optional<Background> planning;
  };

  Member lone_member(const Op& op) const;
  void plan_ahead();
  std::shared_ptr<CachedPlan> find_or_make(const Op& first, std::span<const Member> members);
  std::shared_ptr<CachedPlan> new_plan(const Op& first, std::span<const Member> members);

  const Schedule& m_schedule;
  const Machine& m_machine;
  TileSet m_tiles;
  std::vector<OperationPlans> m_plans;  ///< By definition.
  std::deque<const Op*> m_choosers;     ///< Those yet to be planned ahead, in the order of running.
  std::map<Count, Forethought> m_ahead;  ///< By definition.
  /// By shape and number of pieces.
  std::map<std::pair<Shape, std::size_t>, std::vector<std::weak_ptr<const Layout>>> m_layouts;
  std::map<std::tuple<Count, SharedLayout, SharedLayout, bool, bool, std::string_view, ElementType>,
           Recording>
      m_rearrangements;
  std::map<std::tuple<Count, SharedLayout, SharedLayout, ElementType>, Recording> m_fillings;
};

}  // namespace tilesim
