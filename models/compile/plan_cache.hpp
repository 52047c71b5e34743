#pragma once

#include <map>

#include "models/compile/workload.hpp"

namespace tilesim {

/// A plan, and what lowering it added to the program.
struct CachedPlan {
  std::unique_ptr<UnitPlan> plan;
  Recording recording{};
};

/// Plans each op once for each way in which its inputs lie. Equal layouts are made one object, so
/// that their addresses can be keys.
class PlanCache {
 public:
  PlanCache(const Workload& workload, const Machine& machine);

  std::shared_ptr<CachedPlan> plan(const OpKind& kind, std::vector<Member> members);

  SharedLayout canonical(const SharedLayout& layout);

  /// For copying from one canonical layout to another.
  Recording& rearrangement(const SharedLayout& from, const WantedInput& to, ElementType type) {
    return m_rearrangements[{from, to.layout, to.overwritten, to.padded, type}];
  }

 private:
  using Situation = std::pair<std::vector<SharedLayout>, std::vector<bool>>;

  struct OperationPlans {
    Count uses_left = 0;
    std::map<Situation, std::shared_ptr<CachedPlan>> plans;
  };

  std::shared_ptr<CachedPlan> new_plan(const OpKind& kind, std::span<const Member> members);

  const Machine& m_machine;
  std::map<const Operation*, OperationPlans> m_plans;
  /// By shape and number of pieces.
  std::map<std::pair<Shape, std::size_t>, std::vector<std::weak_ptr<const Layout>>> m_layouts;
  std::map<std::tuple<SharedLayout, SharedLayout, bool, bool, ElementType>, Recording>
      m_rearrangements;
};

}  // namespace tilesim
