#include "models/compiler/ops/reduce_contract.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler::reduction {
namespace {

std::string_view name_of(kernels::ReduceFunction function) {
  return kernels::reduce_function_names.at(index(function));
}

/// Whether a function computes on halves as floats, so that its input and output types may differ.
bool converts(kernels::ReduceFunction function) {
  return kernels::is_sum(function) || function == kernels::ReduceFunction::Mul ||
         function == kernels::ReduceFunction::LogAdd;
}

void check_types(const Contract& contract) {
  using enum ElementType;
  const kernels::ReduceFunction function = contract.function;
  const ElementType input = contract.input.element;
  const auto require_input = [&](bool allowed, const char* types) {
    if (!allowed) {
      throw InputError(
          fmt::format("fn {} does not take {} input", name_of(function), name_of(input)),
          fmt::format("give it a tensor whose dtype is {}", types));
    }
  };
  if (function == kernels::ReduceFunction::And || function == kernels::ReduceFunction::Or) {
    require_input(input == Bool, "bool");
  } else if (function == kernels::ReduceFunction::LogAdd) {
    require_input(is_float_or_half(input), "float or half");
  } else {
    require_input(is_float_or_half(input) || is_integer(input), "float, half or an integer type");
  }
  const ElementType output = contract.output_type();
  const bool may_convert = converts(function) && is_float_or_half(input);
  if (output != input && !(may_convert && is_float_or_half(output))) {
    throw InputError(fmt::format("fn {} cannot turn {} into dtype {}", name_of(function),
                                 name_of(input), name_of(output)),
                     fmt::format("use {}", may_convert ? "float or half" : name_of(input)));
  }
  for (const auto& partials : {contract.in_vertex_partials, contract.inter_tile_partials}) {
    if (partials && !(may_convert && is_float_or_half(*partials))) {
      throw InputError(fmt::format("fn {} of {} cannot keep its partials as {}", name_of(function),
                                   name_of(input), name_of(*partials)),
                       may_convert ? "use float or half" : "leave the partials' type out");
    }
  }
}

void check_output(const Contract& contract) {
  if (!contract.supplied_output) {
    if (contract.update) {
      throw InputError("an update has no tensor to update", "give one as the second input");
    }
    return;
  }
  const TensorType& supplied = *contract.supplied_output;
  if (squeezed(supplied.shape) != squeezed(contract.output_shape())) {
    throw InputError(fmt::format("the result has shape {}, but the tensor to update has shape {}",
                                 bracketed(contract.output_shape()), bracketed(supplied.shape)),
                     "make them agree, apart from axes of size 1");
  }
  if (contract.stated_type && *contract.stated_type != supplied.element) {
    throw InputError(fmt::format("dtype is {}, but the tensor to update is {}",
                                 name_of(*contract.stated_type), name_of(supplied.element)),
                     "leave dtype out");
  }
}

void check_scale_and_update(const Contract& contract) {
  const bool linear =
      kernels::is_sum(contract.function) || contract.function == kernels::ReduceFunction::LogAdd;
  if (!linear && (contract.scale || contract.update)) {
    throw InputError(fmt::format("fn {} takes no {}", name_of(contract.function),
                                 contract.scale ? "scale" : "tensor to update"),
                     "leave it out, or use add, square_add or log_add");
  }
  if (contract.scale && contract.scale->tensor) {
    const TensorType& scale = *contract.scale->tensor;
    if (scale.element != ElementType::Float || scale.elements() != 1) {
      throw InputError(fmt::format("scale is a {} tensor of shape {}", name_of(scale.element),
                                   bracketed(scale.shape)),
                       "give a number, or a float tensor of one element");
    }
  }
}

ElementType partials_type(const Contract& contract, std::optional<ElementType> option) {
  const ElementType output = contract.output_type();
  if (option && size_of(*option) >= size_of(output)) {
    return *option;
  }
  return output == ElementType::Half && converts(contract.function) ? ElementType::Float : output;
}

}  // namespace

bool Contract::reduces(Count axis) const {
  return std::ranges::find(dims, axis) != dims.end();
}

Count Contract::rows() const {
  Count product = 1;
  for (Count axis = 0; axis < std::ssize(input.shape); ++axis) {
    product *= reduces(axis) ? input.shape[axis] : 1;
  }
  return product;
}

Shape Contract::output_shape() const {
  Shape shape;
  for (Count axis = 0; axis < std::ssize(input.shape); ++axis) {
    if (!reduces(axis)) {
      shape.push_back(input.shape[axis]);
    }
  }
  return shape;
}

Shape Contract::kept_shape() const {
  Shape shape = input.shape;
  for (const Count axis : dims) {
    shape[axis] = 1;
  }
  return shape;
}

ElementType Contract::output_type() const {
  return supplied_output ? supplied_output->element : stated_type.value_or(input.element);
}

ElementType Contract::in_vertex_type() const {
  return partials_type(*this, in_vertex_partials);
}

ElementType Contract::inter_tile_type() const {
  return partials_type(*this, inter_tile_partials);
}

void Contract::check() const {
  for (const Count axis : dims) {
    if (axis < 0 || axis >= std::ssize(input.shape)) {
      throw InputError(fmt::format("dims has axis {}, but the input's shape is {}", axis,
                                   bracketed(input.shape)),
                       "axes count from 0");
    }
  }
  check_types(*this);
  check_output(*this);
  check_scale_and_update(*this);
  if (function == kernels::ReduceFunction::LogAdd && rows() < 2 && columns() > 0) {
    throw InputError(fmt::format("fn log_add over dims {} of shape {} has {} per output",
                                 bracketed(dims), bracketed(input.shape), counted(rows(), "value")),
                     "it needs two or more");
  }
}

}  // namespace tilesim::compiler::reduction
