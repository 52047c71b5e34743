#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/planners/normalise/composite.hpp"
#include "models/compiler/planners/reduction/lower.hpp"

namespace tilesim::compiler {
namespace {

/// Replaces each operand that lacks the layout that a pointwise step needs with a copy that has it.
void rearrange_operands(const pointwise::Plan& plan, std::span<Tensor> operands,
                        const std::string& phase, Builder& builder) {
  for (std::size_t input = 0; input < operands.size(); ++input) {
    if (*operands[input].layout != *plan.inputs[input]) {
      const Tensor from = operands[input];
      operands[input] = builder.add_tensor(plan.inputs[input], from.type,
                                           builder.temporary_storage("rearranged input"));
      rearrange(builder, from, operands[input], phase);
    }
  }
}

}  // namespace

void CompositePlan::lower_step(const Step& step, std::span<const StorageId> storages,
                               std::vector<Tensor>& terms, Builder& builder) const {
  std::vector<Tensor> operands;
  for (const Term term : step.operands) {
    operands.push_back(terms[index(term)]);
  }
  if (const auto* mapping = std::get_if<pointwise::Plan>(&step.plan)) {
    rearrange_operands(*mapping, operands, step.phase, builder);
    terms.push_back(
        pointwise::lower(*mapping, operands, {step.phase, step.phase}, storages.front(), builder));
  } else if (const auto* reducing = std::get_if<reduction::Plan>(&step.plan)) {
    std::vector<reduction::Operands> reductions;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const pointwise::Input& result = m_terms[index(step.results[i])];
      terms.push_back(builder.add_tensor(result.layout, result.type.element, storages[i]));
      reductions.push_back({operands[i], terms.back()});
    }
    reduction::lower(*reducing, reductions, builder);
  } else if (const auto* labelling = std::get_if<labels::Plan>(&step.plan)) {
    terms.push_back(labels::lower(*labelling, operands.front(), operands.back(), step.phase,
                                  storages.front(), builder));
  } else {
    const pointwise::Input& view = m_terms[terms.size()];
    terms.push_back({view.layout, view.type.element, operands.front().variables});
  }
}

void CompositePlan::lower(std::span<OpTensors> tensors, Builder& builder) const {
  const auto holds_a_result = [&](Term term) {
    return std::ranges::any_of(m_results,
                               [&](Term result) { return m_owners[index(result)] == term; });
  };
  std::vector<Tensor> terms = tensors.front().inputs;
  for (const Step& step : m_steps) {
    std::vector<StorageId> storages;
    storages.reserve(step.results.size());
    for (const Term term : step.results) {
      storages.push_back(holds_a_result(term) ? builder.tensor_storage(tensors.front().name)
                                              : builder.temporary_storage(step.phase));
    }
    lower_step(step, storages, terms, builder);
  }
  for (const Term result : m_results) {
    tensors.front().results.push_back(terms[index(result)]);
  }
}

}  // namespace tilesim::compiler
