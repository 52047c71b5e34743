#include "models/compiler/layout/plan_cache.hpp"

#include "models/compiler/ops/dropout.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/planners/table.hpp"
#include "models/compiler/planners/views/append.hpp"
#include "models/core/parallel.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// Undoes a reshape or a transpose.
Layout unviewed(const Op& view, const Layout& result) {
  const auto* transpose = view_attributes<TransposeAttributes>(view.operation);
  if (transpose == nullptr) {
    return reshaped(result, view.operation->input_types().front().shape);
  }
  return transposed(result, inverse_permutation(transpose->permutation));
}

}  // namespace

SharedLayout PlanCache::canonical(const SharedLayout& layout) {
  std::vector<std::weak_ptr<const Layout>>& alike =
      m_layouts[{layout->shape, layout->pieces.size()}];
  std::erase_if(alike, [](const auto& known) { return known.expired(); });
  for (const std::weak_ptr<const Layout>& entry : alike) {
    if (SharedLayout known = entry.lock(); are_equal(known, layout)) {
      return known;
    }
  }
  alike.push_back(layout);
  return layout;
}

bool PlanCache::chooses_layouts(const Op& op) {
  return op.category == OpCategory::Compute && compiler::chooses_layouts(*op.operation);
}

PlanRequest PlanCache::lone_member(const Op& op) {
  const std::size_t inputs = op.inputs.size();
  return {op.operation.get(), std::vector<SharedLayout>(inputs), std::vector<bool>(inputs)};
}

std::shared_ptr<OpPlan> PlanCache::new_plan(const Op& first, PlanRequests members) const {
  PlanTarget target = m_target;
  if (const auto limit = m_limits.find(first.operation); limit != m_limits.end()) {
    target.temp_limit = limit->second;
  }
  if (const auto found = m_neighbours.find(first.operation); found != m_neighbours.end()) {
    target.neighbours = found->second;
  }
  std::shared_ptr<OpPlan> plan = blaming(first.origin, first.subject(), [&] {
    const PlanCandidates candidates = plan_candidates(members, target);
    return requested_candidate(candidates, *first.operation).make_plan();
  });
  if (target.temp_limit) {
    plan->notes.emplace_back("it takes a smaller plan, so that the whole workload fits");
  }
  return plan;
}

PlanCache::Plan PlanCache::with_canonical_layouts(std::shared_ptr<OpPlan> plan) {
  for (OpLayouts& member : plan->members) {
    for (InputRequirement& input : member.inputs) {
      input.layout = input.layout ? canonical(input.layout) : nullptr;
    }
    for (SharedLayout& result : member.results) {
      result = canonical(result);
    }
  }
  return plan;
}

PlanCache::Plan PlanCache::plan(const Op& first, PlanRequests members) {
  if (members.size() > 1) {
    return with_canonical_layouts(new_plan(first, members));  // Merged sets are not cached.
  }
  std::map<InputState, Plan>& plans = m_plans[first.operation];
  const InputState state = state_of(first, members.front());
  Plan& known = plans[state];
  if (!known) {
    known = with_canonical_layouts(new_plan(first, members));
    plans.try_emplace(once_placed(state, *known), known);
  }
  return known;
}

PlanCache::InputState PlanCache::state_of(const Op& op, const PlanRequest& request) {
  if (chooses_layouts(op)) {
    return {};
  }
  InputState state{request.inputs, request.is_last_use};
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    state.is_last_use[input] = state.is_last_use[input] && may_overwrite(*op.operation, input);
  }
  return state;
}

PlanCache::InputState PlanCache::once_placed(InputState state, const OpPlan& plan) {
  for (std::size_t input = 0; input < state.layouts.size(); ++input) {
    const InputRequirement& wanted = plan.members.front().inputs[input];
    if (!state.layouts[input] && !wanted.storage_layout && !wanted.overwritten) {
      state.layouts[input] = wanted.layout;
    }
  }
  return state;
}

PlanCache::Plan PlanCache::append(const PlanRequest& concat, const SharedLayout& whole) {
  return with_canonical_layouts(plan_append(concat, whole, m_target));
}

PlanCache::Plan PlanCache::peek(const Op& op) {
  return plan(op, std::array{lone_member(op)});
}

bool PlanCache::can_look_through(const Op& op) {
  return view_attributes<ReshapeAttributes>(op.operation) != nullptr ||
         view_attributes<TransposeAttributes>(op.operation) != nullptr ||
         is_idle_dropout(op.operation);
}

SharedLayout PlanCache::layout_before_view(const Op& view, const SharedLayout& result) {
  PlanRequest request = lone_member(view);
  std::shared_ptr<OpPlan> plan;
  try {
    request.inputs = {canonical(share(unviewed(view, *result)))};
    plan = new_plan(view, std::array{request});
  } catch (const InputError&) {
    // The layout is past the limit on pieces. A linear layout may well be within it.
    return nullptr;
  }
  // A reshape and its inverse leave each element in its place, but may cut the pieces. The reader
  // would then see another layout than its own, and copy it.
  plan->members.front().results = {result};
  for (const bool is_last_use : {false, true}) {
    m_plans[view.operation][{request.inputs, {is_last_use}}] = plan;
  }
  return request.inputs.front();
}

void PlanCache::plan_ahead(std::span<const Op* const> ops) {
  std::vector<const Op*> unplanned;
  for (const Op* op : ops) {
    if (chooses_layouts(*op) && m_plans.try_emplace(op->operation).second) {
      unplanned.push_back(op);
    }
  }
  std::vector<std::shared_ptr<OpPlan>> plans(unplanned.size());
  for_each_in_parallel(std::ssize(plans), [&](Count i) {
    plans[i] = new_plan(*unplanned[i], std::array{lone_member(*unplanned[i])});
  });
  for (std::size_t i = 0; i < plans.size(); ++i) {
    m_plans[unplanned[i]->operation][{}] = with_canonical_layouts(std::move(plans[i]));
  }
}

}  // namespace tilesim::compiler
