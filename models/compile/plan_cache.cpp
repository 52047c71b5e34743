#include "models/compile/plan_cache.hpp"

namespace tilesim {

PlanCache::PlanCache(const Schedule& schedule, const Machine& machine, TileSet tiles)
    : m_schedule(schedule),
      m_machine(machine),
      m_tiles(tiles),
      m_plans(schedule.definitions.size()) {
  for (const Op& op : schedule.graph.ops) {
    if (op.role == Role::Planned) {
      ++m_plans[index(op.definition)].uses_left;
    }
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
  std::unique_ptr<UnitPlan> plan = kind.plan(members, m_machine, m_tiles);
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

std::shared_ptr<CachedPlan> PlanCache::find_or_make(const Op& first,
                                                    std::span<const Member> members) {
  const OpKind& kind = *m_schedule.definition_of(first).kind;
  const Situation situation = kind.chooses_layouts
                                  ? Situation{}
                                  : Situation{members.front().inputs, members.front().expendable};
  std::shared_ptr<CachedPlan>& entry = m_plans[index(first.definition)].plans[situation];
  if (!entry) {
    entry = new_plan(kind, members);
  }
  return entry;
}

std::shared_ptr<CachedPlan> PlanCache::plan(const Op& first, std::span<const Member> members) {
  std::shared_ptr<CachedPlan> found = find_or_make(first, members);
  if (OperationPlans& known = m_plans[index(first.definition)]; --known.uses_left == 0) {
    known.plans.clear();
  }
  return found;
}

std::shared_ptr<CachedPlan> PlanCache::peek(const Op& op) {
  const std::size_t inputs = op.inputs.size();
  const Member member{m_schedule.definition_of(op).operation.get(),
                      std::vector<SharedLayout>(inputs), std::vector<bool>(inputs)};
  return find_or_make(op, {&member, 1});
}

}  // namespace tilesim
