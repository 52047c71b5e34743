#include "models/compiler/plan_cache.hpp"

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
  for (const Unit& unit : schedule.order) {
    const Op& op = schedule.graph[unit.front()];
    if (op.role == Role::Planned && schedule.definition_of(op).kind->chooses_layouts) {
      m_choosers.push_back(&op);
    }
  }
}

Member PlanCache::lone_member(const Op& op) const {
  const std::size_t inputs = op.inputs.size();
  return {m_schedule.definition_of(op).operation.get(), std::vector<SharedLayout>(inputs),
          std::vector<bool>(inputs)};
}

/// Plans are large, so only a few wait at a time.
void PlanCache::plan_ahead() {
  constexpr std::size_t most_waiting = 3;
  for (; !m_choosers.empty() && m_ahead.size() < most_waiting; m_choosers.pop_front()) {
    const Op& op = *m_choosers.front();
    if (std::exchange(m_plans[index(op.definition)].is_begun, true)) {
      continue;
    }
    Forethought& ahead = m_ahead[index(op.definition)];
    ahead.planning.emplace([this, &op, &ahead] {
      const std::array members{lone_member(op)};
      ahead.plan = m_schedule.definition_of(op).kind->plan(members, m_machine, m_tiles);
    });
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

std::shared_ptr<CachedPlan> PlanCache::new_plan(const Op& first, std::span<const Member> members) {
  m_plans[index(first.definition)].is_begun = true;
  const auto ahead = m_ahead.extract(index(first.definition));
  plan_ahead();
  std::unique_ptr<UnitPlan> plan;
  if (ahead) {
    ahead.mapped().planning->wait();
    plan = std::move(ahead.mapped().plan);
  } else {
    plan = m_schedule.definition_of(first).kind->plan(members, m_machine, m_tiles);
  }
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
    entry = new_plan(first, members);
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
  return find_or_make(op, std::array{lone_member(op)});
}

}  // namespace tilesim
