#include "models/compile/plan_cache.hpp"

namespace tilesim {

PlanCache::PlanCache(const Workload& workload, const Machine& machine) : m_machine(machine) {
  for (const std::shared_ptr<const Operation>& operation : workload.operations) {
    ++m_plans[operation.get()].uses_left;
  }
}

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

std::shared_ptr<CachedPlan> PlanCache::new_plan(const OpKind& kind,
                                                std::span<const Member> members) {
  std::unique_ptr<UnitPlan> plan = kind.plan(members, m_machine, m_machine.all_tiles());
  for (MemberPlan& member : plan->members) {
    for (WantedInput& input : member.inputs) {
      input.layout = input.layout ? canonical(input.layout) : nullptr;
    }
    for (SharedLayout& result : member.results) {
      result = canonical(result);
    }
  }
  return std::make_shared<CachedPlan>(CachedPlan{std::move(plan)});
}

std::shared_ptr<CachedPlan> PlanCache::plan(const OpKind& kind, std::vector<Member> members) {
  const Member& first = members.front();
  OperationPlans& known = m_plans[first.operation];
  std::shared_ptr<CachedPlan>& entry =
      known.plans[kind.chooses_layouts ? Situation{} : Situation{first.inputs, first.expendable}];
  if (!entry) {
    entry = new_plan(kind, members);
  }
  std::shared_ptr<CachedPlan> found = entry;
  if (--known.uses_left == 0) {
    known.plans.clear();
  }
  return found;
}

}  // namespace tilesim
