#include "models/compiler/layout/plan_cache.hpp"

#include "models/core/parallel.hpp"

namespace tilesim {

SharedLayout PlanCache::canonical(const SharedLayout& layout) {
  std::vector<std::weak_ptr<const Layout>>& alike =
      m_layouts[{layout->shape, layout->pieces.size()}];
  std::erase_if(alike, [](const auto& known) { return known.expired(); });
  for (const std::weak_ptr<const Layout>& entry : alike) {
    if (SharedLayout known = entry.lock(); known == layout || *known == *layout) {
      return known;
    }
  }
  alike.push_back(layout);
  return layout;
}

bool PlanCache::chooses_layouts(const Op& op) const {
  return op.role == Role::Planned && m_schedule.definition_of(op).kind->chooses_layouts;
}

Member PlanCache::lone_member(const Op& op) const {
  const std::size_t inputs = op.inputs.size();
  return {m_schedule.definition_of(op).operation.get(), std::vector<SharedLayout>(inputs),
          std::vector<bool>(inputs)};
}

std::unique_ptr<UnitPlan> PlanCache::new_plan(const Op& first,
                                              std::span<const Member> members) const {
  return blaming(first.origin, (first.listed ? "ops." : "") + first.name, [&] {
    return m_schedule.definition_of(first).kind->plan(members, m_machine, m_tiles);
  });
}

PlanCache::Plan PlanCache::with_canonical_layouts(std::unique_ptr<UnitPlan> plan) {
  for (MemberPlan& member : plan->members) {
    for (WantedInput& input : member.inputs) {
      input.layout = input.layout ? canonical(input.layout) : nullptr;
    }
    for (SharedLayout& result : member.results) {
      result = canonical(result);
    }
  }
  return plan;
}

PlanCache::Plan PlanCache::plan(const Op& first, std::span<const Member> members) {
  const InputState state = chooses_layouts(first)
                               ? InputState{}
                               : InputState{members.front().inputs, members.front().expendable};
  Plan& known = m_plans[first.definition][state];
  if (!known) {
    known = with_canonical_layouts(new_plan(first, members));
  }
  return known;
}

PlanCache::Plan PlanCache::peek(const Op& op) {
  return plan(op, std::array{lone_member(op)});
}

void PlanCache::plan_ahead(std::span<const Op* const> ops) {
  std::vector<const Op*> unplanned;
  for (const Op* op : ops) {
    if (chooses_layouts(*op) && m_plans.try_emplace(op->definition).second) {
      unplanned.push_back(op);
    }
  }
  std::vector<std::unique_ptr<UnitPlan>> plans(unplanned.size());
  for_each_in_parallel(std::ssize(plans), [&](Count i) {
    plans[i] = new_plan(*unplanned[i], std::array{lone_member(*unplanned[i])});
  });
  for (std::size_t i = 0; i < plans.size(); ++i) {
    m_plans[unplanned[i]->definition][{}] = with_canonical_layouts(std::move(plans[i]));
  }
}

}  // namespace tilesim
