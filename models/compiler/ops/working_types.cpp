#include "models/compiler/ops/working_types.hpp"

#include <algorithm>
#include <numeric>

#include "models/compiler/ops/reduce.hpp"

namespace tilesim::compiler {
namespace {

ElementTypes element_types_of(const TensorTypes& tensors) {
  ElementTypes types;
  for (const TensorType& tensor : tensors) {
    types.push_back(tensor.element);
  }
  return types;
}

bool has_fp8(const ElementTypes& types) {
  return std::ranges::count(types, ElementType::Fp8) > 0;
}

/// The nearest type that the tiles compute in, and that holds all the values of this one. None
/// holds a 64-bit integer, so those stay as they are.
ElementType arithmetic_for(ElementType type) {
  if (type == ElementType::Bfloat16) {
    return ElementType::Float;
  }
  return is_integer(type) && size_of(type) < word_bytes ? ElementType::Int : type;
}

/// The type of a value in arithmetic, where booleans count as integers.
ElementType as_number(ElementType type) {
  return type == ElementType::Bool ? ElementType::Int : type;
}

ElementType common_of(std::span<const ElementType> types) {
  return std::accumulate(types.begin(), types.end(), types.front(), promoted);
}

WorkingTypes unchanged(const ElementTypes& given) {
  return {given, given.front()};
}

WorkingTypes all_as(ElementType arithmetic, const ElementTypes& given, ElementType result) {
  return {ElementTypes(given.size(), arithmetic), arithmetic,
          result == arithmetic ? std::nullopt : std::optional(result)};
}

/// The working types of an elementwise op. Its kernels read floats and halves in any mix, so only
/// other inputs are cast.
WorkingTypes elementwise_in(ElementType type, const ElementTypes& given) {
  WorkingTypes types = all_as(arithmetic_for(type), given, type);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (is_float_or_half(given[i])) {
      types.inputs[i] = given[i];
    }
  }
  return types;
}

WorkingTypes for_picking(const ElementTypes& given) {
  constexpr std::size_t with_condition = 3;
  if (given.size() != with_condition) {
    return elementwise_in(common_of(given), given);
  }
  WorkingTypes types = elementwise_in(common_of(std::span(given).subspan(1)), given);
  types.inputs.front() = given.front();
  return types;
}

WorkingTypes for_product(const ElementTypes& given) {
  const ElementType type = as_number(common_of(given));
  return all_as(is_integer(type) ? ElementType::Float : arithmetic_for(type), given, type);
}

/// The result type of an update. It is the updated tensor's, unless that is an integer and the sum
/// is floating.
ElementType updated_type(ElementType tensor, ElementType sum) {
  return is_floating(sum) && !is_floating(tensor) ? promoted(sum, tensor) : tensor;
}

/// The inputs are the tensor to reduce, then any tensor to update, and then any scale.
WorkingTypes for_reduction(const ReduceAttributes& reduce, const ElementTypes& given) {
  const kernels::ReduceFunction function = reduce.function;
  const bool has_scale_tensor = reduce.has_scale_tensor;
  const bool updates = given.size() > (has_scale_tensor ? 2 : 1);
  const bool needs_floats =
      function == kernels::ReduceFunction::LogAdd || reduce.partials || reduce.inter_tile_partials;
  const ElementType input = given.front();
  const std::optional<ElementType> stated = reduce.dtype;
  const ElementType usual =
      needs_floats && !is_floating(input) ? ElementType::Float : as_number(input);
  const ElementType result =
      updates ? updated_type(given[1], stated.value_or(usual)) : stated.value_or(usual);

  const bool is_native = is_float_or_half(input) && is_float_or_half(updates ? given[1] : result);
  const bool is_logical =
      function == kernels::ReduceFunction::And || function == kernels::ReduceFunction::Or;
  const bool is_unsound = (is_floating(input) && !is_floating(result)) ||
                          result == ElementType::Fp8 || stated.value_or(result) != result;
  WorkingTypes types = unchanged(given);
  if (!is_native && !is_logical && !is_unsound) {
    const ElementType common = is_floating(result) ? ElementType::Float : promoted(input, result);
    types = all_as(arithmetic_for(as_number(common)), given, result);
  }
  if (has_scale_tensor) {
    types.inputs.back() = ElementType::Float;
  }
  return types;
}

}  // namespace

WorkingTypes working_types(TypeRule rule, const TensorTypes& inputs) {
  const ElementTypes given = element_types_of(inputs);
  if (rule != TypeRule::Product && has_fp8(given)) {
    return unchanged(given);
  }
  const ElementType common = common_of(given);
  switch (rule) {
    case TypeRule::Joining:
      return all_as(common, given, common);
    case TypeRule::Picking:
      return for_picking(given);
    case TypeRule::Arithmetic:
      return elementwise_in(as_number(common), given);
    case TypeRule::Floating:
      return elementwise_in(is_floating(common) ? common : ElementType::Float, given);
    case TypeRule::Product:
      return for_product(given);
    default:
      return unchanged(given);
  }
}

WorkingTypes working_types(const ReduceAttributes& reduce, const TensorTypes& inputs) {
  const ElementTypes given = element_types_of(inputs);
  return has_fp8(given) ? unchanged(given) : for_reduction(reduce, given);
}

TensorTypes after_casts(TensorTypes inputs, const WorkingTypes& types) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].element = types.inputs[i];
  }
  return inputs;
}

void require_float_or_half(ElementType type) {
  if (!is_float_or_half(type)) {
    throw InputError(fmt::format("it does not take {} input", name_of(type)),
                     "cast the input to float or half");
  }
}

}  // namespace tilesim::compiler
