#include "models/compiler/ops/matmul.hpp"

#include <algorithm>
#include <cmath>

#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {

Matmul::Matmul(MatmulAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)),
      m_shapes({input_types()[0].shape, attributes().transpose_a},
               {input_types()[1].shape, attributes().transpose_b}) {
  Matmul::flops();  // This refuses sizes that overflow 64 bits, before anything is planned.
}

ElementType Matmul::output_type() const {
  const bool is_wide = attributes().gives_floats || input_type() == ElementType::Float;
  return is_wide ? ElementType::Float : ElementType::Half;
}

std::string Matmul::attributes_text() const {
  return AttributeText()
      .add_unless("transpose_a", attributes().transpose_a, false)
      .add_unless("transpose_b", attributes().transpose_b, false)
      .add_unless("gives_floats", attributes().gives_floats, false)
      .add("partials", attributes().partials)
      .add(attributes().search)
      .text();
}

TensorTypes Matmul::result_types() const {
  return {{m_shapes.result(), output_type()}};
}

Count Matmul::flops() const {
  return element_count({2, m_shapes.groups(), m_shapes.m(), m_shapes.k(), m_shapes.n()});
}

std::optional<Slicing> Matmul::slicing(std::size_t input, Count axis) const {
  return m_shapes.slicing(input, axis);
}

std::vector<Reference> Matmul::evaluate(Arrays inputs) const {
  using enum ElementType;
  // A matrix unit that takes fp8 keeps half partials, unless floats are asked for.
  const ElementType partials = attributes().partials.value_or(input_type() == Fp8 ? Half : Float);
  const auto depth = static_cast<double>(m_shapes.k());
  return one_result({m_shapes.multiply(*inputs[0], *inputs[1], output_type()),
                     root_mean_square(*inputs[0]) * root_mean_square(*inputs[1]) * std::sqrt(depth),
                     tolerance_of_sum(output_type(), partials, depth)});
}

SharedOperation make_operation(const MatmulAttributes& attributes, const TensorTypes& inputs) {
  MatmulAttributes working = attributes;
  WorkingTypes types = working_types(TypeRule::Product, inputs);
  const auto is_byte = [](const TensorType& input) { return size_of(input.element) == 1; };
  if (types.result && is_integer(*types.result) && std::ranges::all_of(inputs, is_byte)) {
    // A half holds every one-byte integer exactly, but their sums need floats.
    types.arithmetic = ElementType::Half;
    std::ranges::fill(types.inputs, types.arithmetic);
    working.gives_floats = true;
  }
  if (attributes.gives_floats) {
    types.result.reset();
  }
  return make_with_casts<Matmul>(types, working, inputs);
}

}  // namespace tilesim::compiler
