#include "models/compiler/ops/reduce.hpp"

#include "models/compiler/ops/reduce_reference.hpp"
#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {
namespace {

reduction::Contract contract_of(const ReduceAttributes& attributes,
                                std::span<const TensorType> inputs) {
  reduction::Contract contract{.input = inputs.front(),
                               .dims = attributes.dims,
                               .function = attributes.function,
                               .stated_type = attributes.dtype,
                               .in_vertex_partials = attributes.partials,
                               .inter_tile_partials = attributes.inter_tile_partials};
  if (attributes.has_scale_tensor) {
    contract.scale = {.tensor = inputs.back()};
    inputs = inputs.first(inputs.size() - 1);
  } else if (attributes.scale) {
    contract.scale = {.constant = *attributes.scale};
  }
  if (inputs.size() > 1) {
    contract.supplied_output = inputs[1];
    contract.update = true;
  }
  contract.check();
  return contract;
}

}  // namespace

Reduce::Reduce(ReduceAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)),
      m_contract(contract_of(attributes(), input_types())) {
  if (attributes().keep_dims) {
    m_shape = m_contract.kept_shape();
  } else {
    m_shape =
        m_contract.supplied_output ? m_contract.supplied_output->shape : m_contract.output_shape();
  }
}

std::string Reduce::attributes_text() const {
  const ReduceAttributes& given = attributes();
  return AttributeText()
      .add("fn", kernels::reduce_function_names.at(index(given.function)))
      .add("dims", given.dims)
      .add_unless("keep_dims", given.keep_dims, false)
      .add("scale", given.scale)
      .add_unless("scale_tensor", given.has_scale_tensor, false)
      .add("dtype", given.dtype)
      .add("partials", given.partials)
      .add("inter_tile_partials", given.inter_tile_partials)
      .add_cost_model(given.cost_model)
      .text();
}

TensorTypes Reduce::result_types() const {
  return {{m_shape, m_contract.output_type()}};
}

Count Reduce::flops() const {
  const Count per_element = m_contract.function == kernels::ReduceFunction::SquareAdd ? 2 : 1;
  return is_floating(m_contract.input.element) ? m_contract.input.elements() * per_element : 0;
}

std::optional<Slicing> Reduce::slicing(std::size_t input, Count axis) const {
  const kernels::ReduceFunction function = m_contract.function;
  const bool keeps_dims = m_shape == m_contract.kept_shape();
  // The tensor to update may have extra axes of size 1, which hide where a cut would fall.
  const bool updates_other_shape =
      m_contract.update && (m_contract.supplied_output->shape != m_shape ||
                            (!keeps_dims && m_shape != m_contract.output_shape()));
  if (input > 0 || updates_other_shape) {
    return std::nullopt;
  }
  const bool has_scale_tensor = m_contract.scale && m_contract.scale->tensor;
  Slicing slicing{{axis}, {std::nullopt}};
  std::optional<Count>& result_axis = slicing.result_axes.front();
  if (!m_contract.reduces(axis)) {
    result_axis = 0;
    for (Count before = 0; before < axis; ++before) {
      *result_axis += keeps_dims || !m_contract.reduces(before) ? 1 : 0;
    }
  } else if (m_contract.update || function == kernels::ReduceFunction::LogAdd) {
    // An update must be added only once, and `log_add` refuses a slice of one row.
    return std::nullopt;
  } else if (function != kernels::ReduceFunction::SquareAdd) {
    slicing.combiner = function;
  }
  if (m_contract.update) {
    slicing.input_axes.push_back(result_axis);
  }
  if (has_scale_tensor) {
    slicing.input_axes.emplace_back();
  }
  return slicing;
}

std::vector<Reference> Reduce::evaluate(Arrays inputs) const {
  return one_result(reduce_reference(m_contract, m_shape, inputs));
}

SharedOperation make_operation(const ReduceAttributes& attributes, const TensorTypes& inputs) {
  const WorkingTypes types = working_types(attributes, inputs);
  ReduceAttributes working = attributes;
  if (working.dtype && types.result) {
    working.dtype = types.arithmetic;  // The cast afterwards gives the type that was asked for.
  }
  return make_with_casts<Reduce>(types, working, inputs);
}

}  // namespace tilesim::compiler
