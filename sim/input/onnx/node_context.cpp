#include "sim/input/onnx/node_context.hpp"

#include <cmath>

#include "models/compiler/ops/broadcast.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"
#include "sim/input/onnx/rules.hpp"

namespace tilesim::input::onnx {

Term NodeContext::input(std::size_t position) const {
  if (optional_input(position) == nullptr) {
    throw InputError(fmt::format("it lacks input {}", position), "export the model again");
  }
  return inputs[position];
}

Term NodeContext::optional_input(std::size_t position) const {
  Term given = position < inputs.size() ? inputs[position] : nullptr;
  require_sound(given == nullptr || given->kind != sequence_kind,
                "it reads a sequence as a tensor");
  return given;
}

Terms NodeContext::sequence(std::size_t position) const {
  const Value* given = position < inputs.size() ? inputs[position] : nullptr;
  require_sound(given != nullptr && given->kind == sequence_kind, "its input is no sequence");
  return given->inputs;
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

std::string NodeContext::text(std::string_view name, std::string_view otherwise) const {
  return attribute(name) == nullptr ? std::string(otherwise) : attribute(name)->text;
}

std::string NodeContext::choice(std::string_view name, const Words& known) const {
  std::string given = text(name, known.front());
  refuse_if(std::ranges::count(known, given) == 0, fmt::format("its {} '{}'", name, given));
  return given;
}

void NodeContext::allow_only(const Words& names) const {
  for (const auto& [name, value] : node.attributes) {
    refuse_if(std::ranges::count(names, name) == 0, fmt::format("its attribute '{}'", name));
  }
}

void NodeContext::allow_inputs_before(std::size_t end) const {
  for (std::size_t position = end; position < inputs.size(); ++position) {
    refuse_if(inputs[position] != nullptr, fmt::format("its input {}", position));
  }
}

Count NodeContext::size(std::string_view name) const {
  require_sound(integer(name, 0) > 0, fmt::format("its {} is missing or below 1", name));
  return integer(name, 0);
}

Count NodeContext::axis(Count otherwise) const {
  return axis_within(integer("axis", otherwise), input(0)->rank());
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
  if (value.type.elements() == 0) {
    return {};
  }
  if (value.type.elements() > limits::onnx_list) {
    throw InputError(fmt::format("'{}' is past the limit of {}", value.name,
                                 counted(limits::onnx_list, "value")),
                     "split the model");
  }
  return compiler::broadcast_values(writer.fix(input(position)), value.shape());
}

std::vector<Count> NodeContext::list(std::size_t position) const {
  std::vector<Count> list;
  for (const double number : numbers(position)) {
    list.push_back(std::llround(std::clamp<double>(number, INT32_MIN, INT32_MAX)));
  }
  return list;
}

Count NodeContext::number(std::size_t position) const {
  const std::vector<Count> given = list(position);
  require_sound(given.size() == 1, fmt::format("its input {} is not one number", position));
  return given.front();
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

Term NodeContext::cast_as_model(Term term, ElementType type) const {
  Term result = writer.cast(term, running(type));
  if (result != term) {
    result->model_type = type;
  }
  return result;
}

Term NodeContext::cast_like(Term term, const Value* like) const {
  const ElementType type = like->type.element;
  return cast_as_model(term,
                       is_floating(type) ? like->model_type.value_or(ElementType::Float) : type);
}

Term NodeContext::apply(const std::string& type, const Terms& operands,
                        const Attributes& attributes) const {
  const Node part{node.name, type, {}, {}, {node.outputs.front()}, attributes, node.opset};
  const Rule* rule = rule_for(part);
  refuse_if(rule == nullptr, fmt::format("its operator '{}'", type));
  return (*rule)({*this, part, operands}).front();
}

void require_sound(bool is_sound, std::string_view fault) {
  if (!is_sound) {
    throw InputError(std::string(fault), "export the model again");
  }
}

void refuse_if(bool is_used, std::string_view part) {
  if (is_used) {
    throw InputError(fmt::format("{} is not supported", part), "export the model without it");
  }
}

}  // namespace tilesim::input::onnx
