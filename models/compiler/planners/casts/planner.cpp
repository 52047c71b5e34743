// The plan of an op that casts its inputs, runs in the tiles' own types, and casts its result.
#include "models/compiler/planners/planner.hpp"

#include <numeric>

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/compiler/planners/casts/report.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"

namespace tilesim::compiler {
namespace {

/// The plan of a cast between two layouts with matching pieces, so that no element changes tile.
pointwise::Plan cast_plan(const SharedLayout& from, ElementType from_type, const SharedLayout& to,
                          ElementType to_type) {
  pointwise::Plan plan{};
  plan.kernel = {kernels::PointwiseFunction::Cast, {to_type, from_type}};
  plan.output = to;
  plan.inputs = {from};
  plan.fetched = {nullptr};
  std::vector<Count>& feeds = plan.feeds.emplace_back(to->pieces.size());
  std::iota(feeds.begin(), feeds.end(), 0);
  return plan;
}

/// A layout without the gaps that a view leaves, which a cast need not copy.
SharedLayout without_gaps(const SharedLayout& layout) {
  return !layout || is_dense(*layout) ? layout : share(compacted(*layout));
}

/// Casts whole buffers, including their padding, for kernels that read the padding.
Tensor cast_whole_buffers(const pointwise::Plan& plan, const Tensor& from, const std::string& phase,
                          StorageId storage, Builder& builder) {
  Tensor to = builder.add_tensor(plan.output, plan.kernel.types[0], storage);
  std::vector<Launch> launches;
  for (std::size_t i = 0; i < to.variables.size(); ++i) {
    if (const auto [tile, elements] = plan.output->buffers[i]; elements > 0) {
      kernels::Segment segment{.variables = {to.variables[i], from.variables[i]}};
      segment.loops.push_back({elements, {1, 1}});
      launches.push_back(
          {tile, kernels::make_vertex(kernels::PointwiseTask{plan.kernel, {segment}})});
    }
  }
  builder.compute(phase, std::move(launches));
  return to;
}

/// A member's operation with its casts. Null for a member of a merged set that needs none.
const CastOperation* casting_op(const PlanRequest& member) {
  return dynamic_cast<const CastOperation*>(member.operation);
}

std::vector<std::size_t> inputs_to_cast(const PlanRequest& member) {
  const CastOperation* op = casting_op(member);
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; op != nullptr && i < op->input_types().size(); ++i) {
    if (op->input_types()[i].element != op->types().inputs[i]) {
      positions.push_back(i);
    }
  }
  return positions;
}

/// The request that the inner planner gets for a member. That planner may overwrite the result of a
/// cast.
PlanRequest between_casts(const PlanRequest& member) {
  PlanRequest working = member;
  if (const CastOperation* op = casting_op(member)) {
    working.operation = &op->inner();
    working.with_casts = op;
  }
  for (const std::size_t input : inputs_to_cast(member)) {
    working.inputs[input] = without_gaps(member.inputs[input]);
    working.is_last_use[input] = true;
  }
  return working;
}

class CastingPlan final : public OpPlan {
 public:
  /// `unit` are the ops with their casts, `working` the same ops without, and `inner` the plan of
  /// the latter.
  CastingPlan(std::shared_ptr<OpPlan> inner, PlanRequests unit, PlanRequests working,
              const Machine& machine)
      : m_inner(std::move(inner)), m_casts(unit.size()) {
    members = m_inner->members;
    compute_sets = m_inner->compute_sets;
    cost_model = m_inner->cost_model;
    has_pinned_partition = m_inner->has_pinned_partition;
    shrinkable_bytes = m_inner->shrinkable_bytes;
    remedies = m_inner->remedies;
    notes = m_inner->notes;

    for (std::size_t i = 0; i < unit.size(); ++i) {
      plan_input_casts(i, unit[i], working[i], machine);
    }
    estimate.cycles.add(m_inner->estimate.cycles);
    estimate.temp_bytes += m_inner->estimate.temp_bytes;
    for (std::size_t i = 0; i < unit.size(); ++i) {
      plan_result_cast(i, unit[i], machine);
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    std::vector<OpTensors> working(tensors.begin(), tensors.end());
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      for (const InputCast& cast : m_casts[i].inputs) {
        Tensor& input = working[i].inputs[cast.position];
        input = lowered(cast, input, builder);
      }
    }
    m_inner->lower(working, builder);
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      tensors[i].results = working[i].results;
      if (const std::optional<pointwise::Plan>& cast = m_casts[i].result) {
        Tensor& result = tensors[i].results.front();
        result.layout = cast->inputs.front();
        result = pointwise::lower(*cast, std::array{result}, m_result_phases,
                                  builder.tensor_storage(tensors[i].name), builder);
      }
    }
  }

 private:
  struct InputCast {
    std::size_t position;
    bool is_padded;
    pointwise::Plan plan;
  };

  struct MemberCasts {
    std::vector<InputCast> inputs;
    std::optional<pointwise::Plan> result;
  };

  /// Plans the casts of a member's inputs. An input moves in its own type, and is cast on the tiles
  /// where the inner plan wants it.
  void plan_input_casts(std::size_t i, const PlanRequest& given, const PlanRequest& working,
                        const Machine& machine) {
    for (const std::size_t input : inputs_to_cast(given)) {
      InputRequirement& wanted = members[i].inputs[input];
      const SharedLayout target = wanted.layout;
      if (!target || wanted.is_cast_by_plan) {
        continue;
      }
      if (target == working.inputs[input] && !wanted.padded) {
        wanted.layout = given.inputs[input];
      }
      wanted.overwritten = false;
      wanted.sufficient_axis.reset();
      wanted.gathered_layout = nullptr;
      if (members[i].in_place_of == input) {
        members[i].in_place_of.reset();
      }
      const CastOperation& op = *casting_op(given);
      const ElementType type = op.types().inputs[input];
      m_casts[i].inputs.push_back(
          {input, wanted.padded,
           cast_plan(wanted.layout, op.input_types()[input].element, target, type)});
      add_estimate(estimate, m_casts[i].inputs.back().plan, m_input_phases, machine);
      estimate.temp_bytes += bytes_of(type, most_on_a_tile(*target));
      ++compute_sets;
    }
  }

  void plan_result_cast(std::size_t i, const PlanRequest& given, const Machine& machine) {
    const CastOperation* op = casting_op(given);
    if (op == nullptr) {
      return;
    }
    if (const std::string note = note_on_casts(*op); std::ranges::count(notes, note) == 0) {
      notes.push_back(note);
    }
    if (const std::optional<ElementType> type = op->types().result) {
      members[i].in_place_of.reset();
      SharedLayout& layout = members[i].results.front();
      const ElementType working = op->inner().result_types().front().element;
      m_casts[i].result = cast_plan(layout, working, without_gaps(layout), *type);
      layout = m_casts[i].result->output;
      add_estimate(estimate, *m_casts[i].result, m_result_phases, machine);
      ++compute_sets;
    }
  }

  Tensor lowered(const InputCast& cast, const Tensor& input, Builder& builder) const {
    const StorageId storage = builder.temporary_storage("widened input");
    return cast.is_padded
               ? cast_whole_buffers(cast.plan, input, m_input_phases.compute, storage, builder)
               : pointwise::lower(cast.plan, std::array{input}, m_input_phases, storage, builder);
  }

  pointwise::PhaseNames m_input_phases{input_cast_phase, input_cast_phase};
  pointwise::PhaseNames m_result_phases{"cast_result", "cast_result"};
  std::shared_ptr<OpPlan> m_inner;
  std::vector<MemberCasts> m_casts;  ///< One for each member.
};

}  // namespace

PlanCandidates plan_with_casts(Planner& inner, PlanRequests requests, const PlanTarget& target) {
  const std::vector<PlanRequest> given(requests.begin(), requests.end());
  std::vector<PlanRequest> working;
  std::ranges::transform(given, std::back_inserter(working), between_casts);
  PlanCandidates candidates = inner(working, target);
  for (PlanCandidate& candidate : candidates) {
    candidate.make_plan = [make_inner = std::move(candidate.make_plan), given, working, target] {
      return std::make_shared<CastingPlan>(make_inner(), given, working, target.machine);
    };
  }
  return candidates;
}

}  // namespace tilesim::compiler
