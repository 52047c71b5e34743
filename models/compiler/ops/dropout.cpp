#include "models/compiler/ops/dropout.hpp"

#include <numeric>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/kernels/dropout.hpp"

namespace tilesim::compiler {

Dropout::Dropout(DropoutAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  const TensorType& input = input_types().front();
  if (!is_floating(input.element)) {
    throw InputError(fmt::format("its input is {}", name_of(input.element)),
                     "cast it to float or half");
  }
  if (input.shape.empty() && input_types().size() > 1) {
    throw InputError("its input is a scalar", "reshape it to [1]");
  }
  ensure(whole_shape().size() == input.shape.size() &&
             attributes().origin.size() <= input.shape.size(),
         "a dropout's slice has another rank than the whole");
}

const Shape& Dropout::whole_shape() const {
  return attributes().whole.empty() ? input_types().front().shape : attributes().whole;
}

Count Dropout::first_index() const {
  const std::vector<Count>& origin = attributes().origin;
  const std::vector<Count> strides = row_major_strides(whole_shape());
  return std::inner_product(origin.begin(), origin.end(), strides.begin(), Count{0});
}

std::string Dropout::attributes_text() const {
  return AttributeText()
      .add("rate", attributes().rate)
      .add_unless("whole", attributes().whole, {})
      .add_unless("origin", attributes().origin, {})
      .text();
}

Count Dropout::flops() const {
  return is_view() ? 0 : input_types().front().elements();
}

std::vector<Reference> Dropout::evaluate(Arrays inputs) const {
  const Array& x = *inputs.front();
  if (is_view()) {
    return one_result({x});
  }
  const kernels::DropoutMask mask(attributes().rate, inputs[key_input]->get(0),
                                  inputs[number_input]->get(0), element_count(whole_shape()));
  Reference result{Array(x.type()), 0, tolerance_of(x.type().element)};
  const Count first = first_index();
  Count next = 0;
  for_each_position(x.type().shape, row_major_strides(whole_shape()), [&](Count position) {
    result.values.set(next, mask.keeps(first + position) ? x.get(next) * scale() : 0);
    ++next;
  });
  return one_result(std::move(result));
}

/// Only an idle dropout can be sliced. A slice needs its origin to draw its mask, and
/// `seed_dropouts` sets that after the batch is cut.
std::optional<Slicing> Dropout::slicing(std::size_t /*input*/, Count axis) const {
  return is_view() ? std::optional(Slicing{{axis}, {axis}}) : std::nullopt;
}

SharedOperation Dropout::for_slice(TensorTypes inputs, const TensorTypes& /*results*/) const {
  return std::make_shared<Dropout>(DropoutAttributes{attributes().rate, whole_shape()},
                                   std::move(inputs));
}

SharedOperation make_operation(const DropoutAttributes& attributes, const TensorTypes& inputs) {
  using enum ElementType;
  const ElementType type = inputs.front().element;
  if (inputs.size() == 1 || is_float_or_half(type) || !is_floating(type)) {
    return std::make_shared<Dropout>(attributes, inputs);
  }
  const WorkingTypes types{ElementTypes(inputs.size(), Float), Float, type};
  return make_with_casts<Dropout>(types, attributes, inputs);
}

bool is_idle_dropout(const SharedOperation& operation) {
  return dynamic_cast<const Dropout*>(operation.get()) != nullptr && operation->is_view();
}

}  // namespace tilesim::compiler
