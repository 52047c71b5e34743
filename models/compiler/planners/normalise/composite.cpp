#include "models/compiler/planners/normalise/composite.hpp"

#include <numeric>
#include <ranges>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/planners/reduction/cost.hpp"
#include "models/compiler/planners/reduction/lower.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// The floats that the reduction's quick vertices take at once.
constexpr Count statistics_grain = 4;

/// A reduction finishes a ragged end of its outputs in a slow general vertex. Repeating the last
/// few lines of a long kept axis avoids that. Returns the axis, if there is one and it is needed.
std::optional<std::size_t> axis_to_pad(Shape shape, Count reduced) {
  constexpr Count least_size = 4 * statistics_grain;
  shape[reduced] = 1;
  const auto longest = std::ranges::max_element(shape);
  if (element_count(shape) % statistics_grain == 0 || *longest < least_size) {
    return std::nullopt;
  }
  return longest - shape.begin();
}

}  // namespace

CompositePlan::CompositePlan(const PlanRequest& member, const PlanTarget& target, CostModel model)
    : m_machine(target.machine), m_tiles(target.tiles) {
  constexpr Count cycles_per_vector = 14;  // About six passes, of two or three each.
  const TensorTypes& inputs = member.operation->input_types();
  cost_model = model;
  members.emplace_back();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const SharedLayout& given = member.inputs[i];
    SharedLayout layout =
        i == 0 ? pointwise::spread_if_quicker(given, inputs[i].element, cycles_per_vector, target)
               : given;
    const bool is_spread = layout != given;
    if (!layout) {
      layout = share(i == 0 ? row_aligned_layout(inputs[i], m_tiles)
                            : linear_layout_at_end(inputs[i], m_tiles));
    }
    m_terms.push_back({inputs[i], layout, member.is_last_use[i] || is_spread});
    m_inputs_overwritten.emplace_back(i);
    members.front().inputs.push_back(
        {.layout = layout, .overwritten = is_spread, .priced = is_spread});
  }
}

CompositePlan::Term CompositePlan::add(Step step, pointwise::Input result) {
  members.front().results = {result.layout};
  const auto* mapping = std::get_if<pointwise::Plan>(&step.plan);
  std::optional<std::size_t> holder;
  if (mapping != nullptr && mapping->overwritten) {
    const std::size_t operand = index(step.operands[*mapping->overwritten]);
    holder =
        *m_terms[operand].layout == *mapping->output ? m_inputs_overwritten[operand] : std::nullopt;
  }
  members.front().in_place_of = m_inputs_overwritten.emplace_back(holder);
  step.results.push_back(id_at<Term>(std::ssize(m_terms)));
  m_terms.push_back(std::move(result));
  return m_steps.emplace_back(std::move(step)).results.back();
}

CompositePlan::Term CompositePlan::view(Term term, Layout layout) {
  const TensorType type{layout.shape, m_terms[index(term)].type.element};
  return add({{term}, {}, {}}, {type, share(std::move(layout))});
}

CompositePlan::Term CompositePlan::reshape(Term term, const Shape& shape) {
  return view(term, reshaped(*m_terms[index(term)].layout, shape));
}

CompositePlan::Term CompositePlan::reduce(const std::string& phase, Term term, Count axis,
                                          reduction::Contract contract) {
  return reduce_together(phase, term, axis, {std::move(contract)}).front();
}

std::vector<CompositePlan::Term> CompositePlan::reduce_together(
    const std::string& phase, Term term, Count axis, std::vector<reduction::Contract> contracts) {
  const Shape shape = m_terms[index(term)].type.shape;
  const std::optional<std::size_t> padded = axis_to_pad(shape, axis);
  if (padded) {
    std::vector<Count> indices(round_up(shape[*padded], statistics_grain), shape[*padded] - 1);
    std::iota(indices.begin(), indices.begin() + shape[*padded], 0);
    term = view(term, picked(*m_terms[index(term)].layout, *padded, indices));
  }
  std::vector<reduction::Request> requests;
  for (reduction::Contract& contract : contracts) {
    contract.input = m_terms[index(term)].type;
    contract.dims = {axis};
    requests.push_back({contract, m_terms[index(term)].layout});
  }
  reduction::Plan plan = in_one_phase(reduction::plan(requests, m_machine, m_tiles), phase);
  const Estimate price = reduction::estimate(plan, m_machine, cost_model);
  estimate.cycles.add(price.cycles);
  estimate.temp_bytes = std::max(estimate.temp_bytes, price.temp_bytes);
  compute_sets += plan.compute_sets();
  std::vector<Term> results;
  for (std::size_t i = 0; i < contracts.size(); ++i) {
    const TensorType type{contracts[i].kept_shape(), contracts[i].output_type()};
    results.push_back(id_at<Term>(std::ssize(m_terms)));
    m_terms.push_back({type, share(reshaped(*plan.outcomes[i].output.layout, type.shape)), true});
    m_inputs_overwritten.emplace_back();
  }
  m_steps.push_back({{term}, phase, std::move(plan), results});
  for (Term& result : results) {
    if (padded) {
      result = view(result, sliced(*m_terms[index(result)].layout, *padded, {0, shape[*padded]}));
    }
  }
  return results;
}

CompositePlan::Term CompositePlan::map(const std::string& phase,
                                       kernels::PointwiseFunction function, Term a,
                                       std::optional<Term> b, double constant,
                                       std::optional<ElementType> type) {
  // A constant is the operand after the last tensor, which is the second or the third.
  pointwise::Request request{
      function, m_terms[index(a)].type, {m_terms[index(a)]}, {constant, constant}};
  request.output.element = type.value_or(request.output.element);
  std::vector operands{a};
  if (b) {
    operands.push_back(*b);
    request.inputs.push_back(m_terms[index(*b)]);
    request.inputs.back().is_last_use = false;
  }
  pointwise::Plan plan = pointwise::plan(request, m_tiles);
  add_estimate(estimate, plan, {phase, phase}, m_machine, cost_model);
  ++compute_sets;
  const SharedLayout layout = plan.output;
  return add({std::move(operands), phase, std::move(plan)}, {request.output, layout, true});
}

Cycles CompositePlan::price_of_reducing(reduction::Contract contract, ElementType as_type) const {
  contract.input = {m_terms.front().type.shape, as_type};
  const std::array requests{reduction::Request{contract, m_terms.front().layout}};
  return reduction::corrected_cycles(reduction::plan(requests, m_machine, m_tiles), m_machine)
      .total();
}

Cycles CompositePlan::price_of_cast() const {
  const TensorType wide{m_terms.front().type.shape, ElementType::Float};
  Estimate price;
  add_estimate(
      price, pointwise::plan({kernels::PointwiseFunction::Cast, wide, {m_terms.front()}}, m_tiles),
      {}, m_machine);
  return price.cycles.total();
}

CompositePlan::Term CompositePlan::holder_of_result() const {
  Term holder = m_steps.back().results.back();
  for (const Step& step : std::views::reverse(m_steps)) {
    const auto* plan = std::get_if<pointwise::Plan>(&step.plan);
    if (step.results.back() == holder && plan != nullptr && plan->overwritten) {
      holder = step.operands.front();
    }
  }
  return holder;
}

void CompositePlan::lower_step(const Step& step, StorageId storage, std::vector<Tensor>& terms,
                               Builder& builder) const {
  std::vector<Tensor> operands;
  for (const Term term : step.operands) {
    operands.push_back(terms[index(term)]);
  }
  if (const auto* mapping = std::get_if<pointwise::Plan>(&step.plan)) {
    for (std::size_t input = 0; input < operands.size(); ++input) {
      if (*operands[input].layout != *mapping->inputs[input]) {
        const Tensor from = operands[input];
        operands[input] = builder.add_tensor(mapping->inputs[input], from.type,
                                             builder.temporary_storage("rearranged input"));
        rearrange(builder, from, operands[input], step.phase);
      }
    }
    terms.push_back(
        pointwise::lower(*mapping, operands, {step.phase, step.phase}, storage, builder));
  } else if (const auto* reducing = std::get_if<reduction::Plan>(&step.plan)) {
    std::vector<reduction::Operands> reductions;
    for (const Term term : step.results) {
      const pointwise::Input& result = m_terms[index(term)];
      const StorageId own = reductions.empty() ? storage : builder.temporary_storage(step.phase);
      terms.push_back(builder.add_tensor(result.layout, result.type.element, own));
      reductions.push_back({operands.front(), terms.back()});
    }
    reduction::lower(*reducing, reductions, builder);
  } else {
    const pointwise::Input& view = m_terms[terms.size()];
    terms.push_back({view.layout, view.type.element, operands.front().variables});
  }
}

void CompositePlan::lower(std::span<OpTensors> tensors, Builder& builder) const {
  std::vector<Tensor> terms = tensors.front().inputs;
  const Term holder = holder_of_result();
  for (const Step& step : m_steps) {
    const StorageId storage = step.results.back() == holder
                                  ? builder.tensor_storage(tensors.front().name)
                                  : builder.temporary_storage(step.phase);
    lower_step(step, storage, terms, builder);
  }
  tensors.front().results = {terms.back()};
}

}  // namespace tilesim::compiler
