#include "sim/input/onnx/node_context.hpp"

#include <cmath>

#include "models/compiler/ops/reference.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::input::onnx {

Term NodeContext::input(std::size_t position) const {
  if (optional_input(position) == nullptr) {
    throw InputError(fmt::format("it lacks input {}", position), "export the model again");
  }
  return inputs[position];
}

Terms NodeContext::all_inputs() const {
  Terms all{input(0)};
  while (all.size() < inputs.size()) {
    all.push_back(input(all.size()));
  }
  return all;
}

const Attribute* NodeContext::attribute(std::string_view name) const {
  const auto found = node.attributes.find(name);
  return found == node.attributes.end() ? nullptr : &found->second;
}

Count NodeContext::integer(std::string_view name, Count otherwise) const {
  const std::vector<Count> given = integers(name);
  return given.empty() ? otherwise : given.front();
}

double NodeContext::real(std::string_view name, double otherwise) const {
  const Attribute* given = attribute(name);
  return given == nullptr || given->reals.empty() ? otherwise : given->reals.front();
}

std::string NodeContext::text(std::string_view name) const {
  return attribute(name) == nullptr ? "" : attribute(name)->text;
}

std::vector<Count> NodeContext::integers(std::string_view name,
                                         std::vector<Count> otherwise) const {
  std::vector<Count> given =
      attribute(name) == nullptr ? std::move(otherwise) : attribute(name)->integers;
  for (Count& number : given) {
    number =
        std::clamp<Count>(number, INT32_MIN, INT32_MAX);  // So that sums of them cannot overflow.
  }
  return given;
}

std::vector<double> NodeContext::numbers(std::size_t position) const {
  const Value& value = *input(position);
  if (!value.constant || value.constant->basis == ValueOrigin::AssumedInput) {
    throw InputError(
        fmt::format("'{}' steers it, and is not known when the program is built", value.name),
        value.constant ? "give the integer inputs with --input"
                       : "export the model with a constant there");
  }
  if (value.type.elements() > limits::onnx_list) {
    throw InputError(fmt::format("'{}' is past the limit of {}", value.name,
                                 counted(limits::onnx_list, "value")),
                     "split the model");
  }
  return compiler::broadcast_values(value.constant->values(), value.shape());
}

std::vector<Count> NodeContext::list(std::size_t position) const {
  std::vector<Count> list;
  for (const double number : numbers(position)) {
    list.push_back(std::llround(std::clamp<double>(number, INT32_MIN, INT32_MAX)));
  }
  return list;
}

std::vector<Count> NodeContext::list(std::string_view name, std::size_t position) const {
  return optional_input(position) != nullptr ? list(position) : integers(name);
}

Count NodeContext::axis_within(Count axis, Count rank) {
  if (axis < -rank || axis >= rank) {
    throw InputError(fmt::format("a tensor of rank {} has no axis {}", rank, axis),
                     "export the model again");
  }
  return axis < 0 ? axis + rank : axis;
}

}  // namespace tilesim::input::onnx
