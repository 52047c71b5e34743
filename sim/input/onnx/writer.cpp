#include "sim/input/onnx/writer.hpp"

#include <future>
#include <ranges>

#include "models/ops/table.hpp"
#include "sim/input/machines.hpp"

namespace tilesim::onnx {
namespace {

/// A constant up to this size is worked out at once, and any other only if values are asked for.
constexpr Count small_elements = 4'096;

Array folded(const Operation& operation, std::span<const std::function<Array()>> inputs) {
  std::deque<Array> arrays;
  std::vector<const Array*> pointers;
  for (const auto& values : inputs) {
    pointers.push_back(&arrays.emplace_back(values()));
  }
  return operation.evaluate(pointers).values;
}

Literal tensor_keys(const Value& value, Literal::Entries source) {
  Literal::Entries keys{{"shape", value.shape()}, {"dtype", name_of(value.type.element)}};
  keys.insert(keys.end(), value.keys.begin(), value.keys.end());
  if (const std::optional<Constant>& constant = value.constant) {
    source.emplace_back("constant", value.name);
    keys.emplace_back("weight", constant->basis == Basis::Model);
    keys.emplace_back("data", constant->fill
                                  ? Literal(saturated(value.type.element, *constant->fill))
                                  : Literal::map(source));
  }
  return Literal::map(keys);
}

Literal op_keys(const Value& value, Literal::Entries source) {
  std::vector<std::string> inputs;
  std::ranges::transform(value.inputs, std::back_inserter(inputs), &Value::name);
  Literal::Entries keys{{"name", value.name}, {"op", value.kind}, {"inputs", inputs}};
  if (value.weights == nullptr) {
    keys.insert(keys.end(), value.keys.begin(), value.keys.end());
    return Literal::map(keys);
  }
  source.emplace_back("constant", value.weights->name);
  source.insert(source.end(), value.keys.begin(), value.keys.end());
  keys.emplace_back("weights", Literal::map(source));
  return Literal::map(keys);
}

}  // namespace

Writer::Writer(Origin origin, std::set<std::string> taken)
    : m_origin(std::move(origin)),
      m_machine(load_machine(default_machine).machine),
      m_taken(std::move(taken)) {}

Term Writer::add(Value value) {
  check_limits(value.shape());
  const std::string wanted =
      fmt::format("{}/{}", m_stem, value.kind.empty() ? "constant" : value.kind);
  value.name = wanted;
  while (!m_taken.insert(value.name).second) {
    value.name = fmt::format("{}_{}", wanted, ++m_repeats[wanted] + 1);
  }
  return &m_values.emplace_back(std::move(value));
}

Term Writer::constant(TensorType type, Constant constant) {
  check_limits(type.shape);
  if (constant.is_at_hand && type.elements() <= small_elements) {
    const auto values = std::make_shared<const Array>(constant.values());
    constant.values = [values] { return *values; };
    const auto is_as_first = [&](Count i) { return values->get(i) == values->get(0); };
    if (values->size() > 0 &&
        std::ranges::all_of(std::views::iota(Count{0}, values->size()), is_as_first)) {
      constant.fill = values->get(0);
    }
  }
  return add({{}, std::move(type), std::move(constant)});
}

Term Writer::constant(const StoredTensor& tensor, ElementType type, Basis basis) {
  return constant({tensor.type.shape, type}, {tensor.values, tensor.is_at_hand, basis});
}

Term Writer::filled(TensorType type, double value, Basis basis) {
  const TensorType wide{type.shape, widened(type.element)};
  return constant(std::move(type),
                  {[=] { return Array::filled(wide, value); }, true, basis, value});
}

Term Writer::listed(TensorType type, std::vector<double> values) {
  const TensorType wide{type.shape, widened(type.element)};
  return constant(std::move(type), {[wide, list = std::move(values)] {
                    Array array(wide);
                    for (Count i = 0; i < array.size(); ++i) {
                      array.set(i, saturated(wide.element, list[i]));
                    }
                    return array;
                  }});
}

std::shared_ptr<const Operation> Writer::read(std::string_view kind, const Terms& inputs,
                                              Literal::Entries keys, bool is_widened) {
  const MatrixReader no_files;
  OpContext context{{}, m_machine, 0, {}, {}, m_memo, no_files};
  for (const Value* input : inputs) {
    if (input->type.elements() == 0) {
      throw InputError(fmt::format("its input '{}' has no elements", input->name),
                       "export the model without empty tensors");
    }
    const ElementType type = input->type.element;
    context.inputs.push_back(
        {{input->shape(), is_widened ? widened(type) : type}, std::ssize(context.inputs)});
  }
  keys.emplace_back("op", kind);
  Setting op = Literal::map(keys).at(m_origin);
  if (Setting* type = op.find("dtype"); type != nullptr && is_widened) {
    type->text = name_of(widened(Field(*type, {}).element_type()));
  }
  return op_kind(kind).read({op, fmt::format("'{}', as {}", m_stem, kind)}, context);
}

Term Writer::op_on_tiles(std::string_view kind, const Terms& inputs, const Literal::Entries& keys) {
  return add({{},
              read(kind, inputs, keys, false)->result_types().front(),
              {},
              std::string(kind),
              inputs,
              keys});
}

Term Writer::op(std::string_view kind, const Terms& inputs, const Literal::Entries& keys) {
  if (!std::ranges::all_of(inputs,
                           [](const Value* input) { return input->constant.has_value(); })) {
    return op_on_tiles(kind, inputs, keys);
  }
  Constant result;
  std::vector<std::function<Array()>> operands;
  for (const Value* input : inputs) {
    operands.push_back(input->constant->values);
    result.is_at_hand = result.is_at_hand && input->constant->is_at_hand;
    result.basis = std::max(result.basis, input->constant->basis);
  }
  const TensorType type = read(kind, inputs, keys, false)->result_types().front();
  if (result.basis != Basis::Model && is_floating(type.element)) {
    return op_on_tiles(kind, inputs, keys);
  }
  const auto fold = [operation = read(kind, inputs, keys, true), all = std::move(operands)] {
    return folded(*operation, all);
  };
  // Worked out at most once, however many read it.
  result.values = [once = std::async(std::launch::deferred, fold).share()] { return once.get(); };
  return constant(type, std::move(result));
}

Term Writer::reshape(Term term, const Shape& shape) {
  return term->shape() == shape ? term : op("reshape", {term}, {{"shape", shape}});
}

Term Writer::cast(Term term, ElementType type) {
  return term->type.element == type && !term->constant
             ? term
             : op("cast", {term}, {{"dtype", name_of(type)}});
}

Setting Writer::document(const Terms& outputs, const Literal::Entries& source) const {
  std::set<const Value*> needed(outputs.begin(), outputs.end());
  for (const Value& value : std::views::reverse(m_values)) {
    if (needed.contains(&value)) {
      needed.insert(value.inputs.begin(), value.inputs.end());
    }
  }
  Literal::Entries tensors;
  std::vector<Literal> ops;
  for (const Value& value : m_values) {
    if (value.kind.empty() && needed.contains(&value)) {
      tensors.emplace_back(value.name, tensor_keys(value, source));
    } else if (needed.contains(&value)) {
      ops.push_back(op_keys(value, source));
    }
  }
  std::vector<std::string> names;
  std::ranges::transform(outputs, std::back_inserter(names), &Value::name);
  return Literal::map({{"tensors", Literal::map(tensors)}, {"ops", ops}, {"outputs", names}})
      .at(m_origin);
}

Constants Writer::constants() const {
  Constants constants;
  for (const Value& value : m_values) {
    if (value.constant) {
      constants.emplace(value.name, value.constant->values);
    }
  }
  return constants;
}

}  // namespace tilesim::onnx
