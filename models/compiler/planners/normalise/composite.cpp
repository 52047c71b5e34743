#include "models/compiler/planners/normalise/composite.hpp"

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/planners/reduction/cost.hpp"
#include "models/compiler/planners/reduction/lower.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {

CompositePlan::CompositePlan(const PlanRequest& member, std::span<const TensorType> inputs,
                             const Machine& machine, TileSet tiles)
    : m_machine(machine), m_tiles(tiles) {
  members.emplace_back();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const SharedLayout layout = or_linear(member.inputs[i], inputs[i], tiles);
    m_terms.push_back({inputs[i], layout, member.is_last_use[i]});
    m_inputs_overwritten.emplace_back(i);
    members.front().inputs.push_back({layout});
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
  m_steps.push_back(std::move(step));
  m_terms.push_back(std::move(result));
  return id_at<Term>(std::ssize(m_terms) - 1);
}

CompositePlan::Term CompositePlan::reshape(Term term, const Shape& shape) {
  const pointwise::Input& input = m_terms[index(term)];
  return add({{term}, {}, {}},
             {{shape, input.type.element}, share(reshaped(*input.layout, shape))});
}

CompositePlan::Term CompositePlan::reduce(const std::string& phase, Term term, Count axis,
                                          reduction::Contract contract) {
  contract.input = m_terms[index(term)].type;
  contract.dims = {axis};
  const std::array requests{reduction::Request{contract, m_terms[index(term)].layout}};
  reduction::Plan plan = in_one_phase(reduction::plan(requests, m_machine, m_tiles), phase);
  const Estimate price = reduction::estimate(plan, m_machine);
  estimate.cycles.add(price.cycles);
  estimate.temp_bytes = std::max(estimate.temp_bytes, price.temp_bytes);
  compute_sets += plan.compute_sets();
  const TensorType type{contract.kept_shape(), contract.output_type()};
  const SharedLayout layout = share(reshaped(*plan.outcomes.front().output.layout, type.shape));
  return add({{term}, phase, std::move(plan)}, {type, layout, true});
}

CompositePlan::Term CompositePlan::map(const std::string& phase,
                                       kernels::PointwiseFunction function, Term a,
                                       std::optional<Term> b, double constant) {
  pointwise::Request request{function, m_terms[index(a)].type, {m_terms[index(a)]}, {constant}};
  std::vector operands{a};
  if (b) {
    operands.push_back(*b);
    request.inputs.push_back(m_terms[index(*b)]);
    request.inputs.back().is_last_use = false;
  }
  pointwise::Plan plan = pointwise::plan(request, m_tiles);
  add_estimate(estimate, plan, {phase, phase}, m_machine);
  ++compute_sets;
  const SharedLayout layout = plan.output;
  return add({std::move(operands), phase, std::move(plan)}, {request.output, layout, true});
}

bool CompositePlan::leads_to_result(std::size_t step) const {
  const std::size_t inputs = m_terms.size() - m_steps.size();
  std::size_t holder = m_steps.size() - 1;
  while (holder > step) {
    const auto* plan = std::get_if<pointwise::Plan>(&m_steps[holder].plan);
    const auto overwritten = static_cast<std::size_t>(m_steps[holder].operands.front());
    if (plan == nullptr || !plan->overwritten || overwritten < inputs) {
      return false;
    }
    holder = overwritten - inputs;
  }
  return holder == step;
}

void CompositePlan::lower(std::span<OpTensors> tensors, Builder& builder) const {
  std::vector<Tensor> terms = tensors.front().inputs;
  for (std::size_t i = 0; i < m_steps.size(); ++i) {
    const Step& step = m_steps[i];
    const pointwise::Input& result = m_terms[terms.size()];
    const StorageId storage = leads_to_result(i) ? builder.tensor_storage(tensors.front().name)
                                                 : builder.temporary_storage(step.phase);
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
      terms.push_back(builder.add_tensor(result.layout, result.type.element, storage));
      reduction::lower(*reducing, std::array{reduction::Operands{operands.front(), terms.back()}},
                       builder);
    } else {
      terms.push_back({result.layout, result.type.element, operands.front().variables});
    }
  }
  tensors.front().results = {terms.back()};
}

}  // namespace tilesim::compiler
