#include "sim/input/onnx/writer.hpp"

#include <cmath>
#include <future>
#include <ranges>

#include <fmt/core.h>

#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input::onnx {
namespace {

/// A constant up to this size is worked out at once, and any other only if values are asked for.
constexpr Count small_elements = 4'096;

/// The most values in one translation. Most are constants that no op needs in the end.
constexpr Count most_values = 10 * limits::ops;

bool is_constant(const Value* term) {
  return term->constant.has_value();
}

/// Whether an op can take an int64 past the range that is simulated exactly, as exporters write for
/// "to the end". These ops move such a value bit for bit, or refuse it only if it is their result.
bool passes_large_integers(const compiler::Operation& operation) {
  const std::string_view kind = operation.name();
  return operation.is_view() || kind == "gather" || kind == "min" || kind == "max" ||
         kind == "clip" || kind == "where";
}

void require_exact(const Array& values) {
  const ElementType type = values.type().element;
  for (Count i = 0; is_64_bit(type) && i < values.size(); ++i) {
    if (!holds(type, values.get(i))) {
      throw InputError(fmt::format("it works on about {:.6g}, and {} is simulated exactly only up "
                                   "to {:.0f}",
                                   values.get(i), name_of(type), range_of(type).highest),
                       "export the model with smaller integers");
    }
  }
}

/// The model's type for an op's floating result: the widest among its floating inputs.
std::optional<ElementType> model_type_from(const Terms& inputs) {
  std::optional<ElementType> type;
  for (const Value* input : inputs) {
    if (input->model_type && is_floating(input->type.element)) {
      type = promoted(type.value_or(*input->model_type), *input->model_type);
    }
  }
  return type;
}

Array rounded_to(ElementType type, const Array& floats) {
  return converted(converted(floats, type), ElementType::Float);
}

bool is_clipped(const Value& value) {
  const ElementType type = value.type.element;
  const std::optional<Constant>& stored = value.stored();
  if (!stored || !is_floating(type) || type == ElementType::Float) {
    return false;
  }
  if (stored->fill) {
    return !holds(type, *stored->fill);
  }
  if (!stored->has_inline_values || value.type.elements() > small_elements) {
    return false;
  }
  return !all_values(stored->values(), [&](double number) { return holds(type, number); });
}

/// The values of a uniform constant, in their `widened` type.
std::function<Array()> all_equal_to(const TensorType& type, double value) {
  return [=] { return Array::filled({type.shape, widened(type.element)}, value); };
}

/// Whether an op is a small pointwise one of uniform floats, so that its result is uniform too. A
/// model that was saved without its weights has hundreds of these.
bool gives_uniform_floats(const compiler::SharedOperation& operation, const Terms& inputs) {
  const auto is_uniform_float = [](const Value* input) {
    return input->constant->fill && is_floating(input->type.element);
  };
  const TensorType type = operation->result_types().front();
  return compiler::operation_as<compiler::Pointwise>(operation) != nullptr &&
         is_floating(type.element) && type.elements() <= small_elements &&
         std::ranges::all_of(inputs, is_uniform_float);
}

/// A function that gives the result of `evaluate`, and runs that only on its first call.
std::function<Array()> at_most_once(std::function<Array()> evaluate) {
  return [once = std::async(std::launch::deferred, std::move(evaluate)).share()] {
    return once.get();
  };
}

Array folded(const compiler::Operation& operation, std::span<const std::function<Array()>> inputs,
             std::size_t result) {
  std::deque<Array> arrays;
  std::vector<const Array*> pointers;
  for (const auto& values : inputs) {
    pointers.push_back(&arrays.emplace_back(values()));
    if (!passes_large_integers(operation)) {
      require_exact(arrays.back());
    }
  }
  return operation.evaluate(pointers)[result].values;
}

}  // namespace

Writer::Writer(Origin origin, std::set<std::string> taken)
    : m_origin(std::move(origin)), m_taken(std::move(taken)) {}

Term Writer::add(Value value) {
  check_limits(value.shape());
  if (std::ssize(m_values) == most_values) {
    throw InputError("its translation is past the limit of " + counted(most_values, "value"),
                     "shorten its loops and sequences, or split the model");
  }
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
  if (constant.has_inline_values && type.elements() <= small_elements) {
    const auto values = std::make_shared<const Array>(constant.values());
    constant.values = [values] { return *values; };
    if (values->size() > 0 && is_uniform(*values)) {
      constant.fill = values->get(0);
    }
  }
  return add({{}, std::move(type), std::move(constant)});
}

Term Writer::constant(const StoredTensor& tensor, ElementType type) {
  Term term = constant({tensor.type.shape, type}, {tensor.values, tensor.has_inline_values});
  term->model_type = tensor.type.element;
  return term;
}

Term Writer::filled(TensorType type, double value) {
  Constant uniform{all_equal_to(type, value), true, value};
  return constant(std::move(type), std::move(uniform));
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

Term Writer::integers(Shape shape, const std::vector<Count>& values) {
  Array array({std::move(shape), ElementType::Int64});
  ensure(array.size() == std::ssize(values), "a list does not fill its shape");
  std::ranges::copy(std::as_bytes(std::span(values)), array.bytes().begin());
  return constant(array.type(), {[array] { return array; }});
}

std::shared_ptr<const compiler::Operation> Writer::read(std::string_view kind, const Terms& inputs,
                                                        Literal::Entries keys, bool is_widened) {
  ReadContext context;
  for (const Value* input : inputs) {
    if (input->type.elements() == 0) {
      throw InputError(fmt::format("its input '{}' has no elements", input->name),
                       "export the model without empty tensors");
    }
    const ElementType type = input->type.element;
    context.inputs.push_back({input->shape(), is_widened ? widened(type) : type});
  }
  keys.emplace_back("op", kind);
  Setting op = Literal::map(keys).at(m_origin);
  if (Setting* type = op.find("dtype"); type != nullptr && is_widened) {
    type->text = name_of(widened(Field(*type, {}).element_type()));
  }
  return op_kind(kind).read({op, fmt::format("'{}', as {}", m_stem, kind)}, context);
}

Term Writer::op_on_tiles(std::string_view kind, const Terms& inputs, const Literal::Entries& keys) {
  const compiler::SharedOperation operation = read(kind, inputs, keys, false);
  return add({.name = {},
              .type = operation->result_types().front(),
              .kind = std::string(kind),
              .inputs = inputs,
              .keys = keys,
              .model_type = model_type_from(inputs),
              .operation = operation});
}

/// The ops' readers refuse empty tensors. So each size of 0 is replaced by a large prime, and any
/// multiple of that in the result becomes 0 again.
Term Writer::empty_result(std::string_view kind, const Terms& inputs,
                          const Literal::Entries& keys) {
  constexpr Count stand_in = 16'777'259;
  std::deque<Value> enlarged;
  Terms operands;
  for (const Value* input : inputs) {
    operands.push_back(&enlarged.emplace_back(Value{input->name, input->type}));
    std::ranges::replace(enlarged.back().type.shape, 0, stand_in);
  }
  TensorType type = read(kind, operands, keys, false)->result_types().front();
  std::ranges::replace_if(type.shape, [](Count size) { return size % stand_in == 0; }, 0);
  return type.elements() == 0 ? listed(type, {}) : nullptr;
}

Term Writer::op(std::string_view kind, const Terms& inputs, const Literal::Entries& keys) {
  const auto is_empty = [](const Value* input) { return input->type.elements() == 0; };
  if (std::ranges::any_of(inputs, is_empty)) {
    if (Term empty = empty_result(kind, inputs, keys)) {
      return empty;
    }
  }
  return std::ranges::all_of(inputs, is_constant) ? fold(kind, inputs, keys, 0)
                                                  : op_on_tiles(kind, inputs, keys);
}

std::optional<double> Writer::fold_one_element(std::string_view kind, const Terms& inputs,
                                               const Literal::Entries& keys) {
  std::deque<Value> scalars;
  Terms operands;
  std::vector<std::function<Array()>> values;
  for (const Value* input : inputs) {
    operands.push_back(&scalars.emplace_back(Value{input->name, {{}, input->type.element}}));
    values.push_back(all_equal_to(operands.back()->type, input->constant->fill.value()));
  }
  const double value = folded(*read(kind, operands, keys, true), values, 0).get(0);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

Term Writer::fold(std::string_view kind, const Terms& inputs, const Literal::Entries& keys,
                  std::size_t result) {
  Constant made;
  std::vector<std::function<Array()>> operands;
  for (const Value* input : inputs) {
    operands.push_back(input->constant->values);
    made.has_inline_values = made.has_inline_values && input->constant->has_inline_values;
    made.is_learnt = made.is_learnt || input->constant->is_learnt;
  }
  const compiler::SharedOperation as_given = read(kind, inputs, keys, false);
  const TensorType type = as_given->result_types()[result];
  made.fill =
      gives_uniform_floats(as_given, inputs) ? fold_one_element(kind, inputs, keys) : std::nullopt;
  if (made.fill) {
    made.values = all_equal_to(type, *made.fill);
  } else {
    made.values = at_most_once([operation = read(kind, inputs, keys, true), operands, result,
                                origin = m_origin, stem = m_stem] {
      return blaming(origin, fmt::format("constant '{}'", stem),
                     [&] { return folded(*operation, operands, result); });
    });
  }
  Term term = made.fill ? add({{}, type, std::move(made)}) : constant(type, std::move(made));
  term->model_type = model_type_from(inputs);
  return term;
}

Terms Writer::top_k(Term term, Count k, Count axis) {
  const Literal::Entries keys{{"k", k}, {"axis", axis}};
  Term values = op("top_k", {term}, keys);
  if (values->constant) {
    return {values, fold("top_k", {term}, keys, 1)};
  }
  return {values, add({.name = {},
                       .type = values->operation->result_types().back(),
                       .kind = std::string(top_k_indices),
                       .inputs = {values}})};
}

Array Writer::static_values_of(const Value& term) {
  if (term.constant || term.given) {
    return term.constant ? term.constant->values() : term.given();
  }
  if (term.initial) {
    throw InputError(fmt::format("'{}' steers it, and training would change that", term.name),
                     "export the model with shapes and branches that rest on no weight");
  }
  const bool is_second_result = term.kind == top_k_indices;
  const Value& op = is_second_result ? *term.inputs.front() : term;
  if (!op.operation) {
    throw InputError(
        fmt::format("'{}' steers it, and is not known when the program is built", term.name),
        op.kind.empty() ? "give that input with --input" : "leave out run.sparse_below");
  }
  std::vector<std::function<Array()>> operands;
  for (const Value* input : op.inputs) {
    operands.emplace_back([input] { return *input->known_values; });
  }
  Array values =
      folded(*read(op.kind, op.inputs, op.keys, true), operands, is_second_result ? 1 : 0);
  const ElementType type = term.model_type.value_or(ElementType::Float);
  return is_floating(term.type.element) && is_floating(type) ? rounded_to(type, values) : values;
}

const Array& Writer::static_values(Term term) {
  const auto is_open = [](const Value* input) { return !input->known_values; };
  for (Terms open{term}; is_open(term);) {
    const Terms& inputs = open.back()->inputs;
    if (const auto input = std::ranges::find_if(inputs, is_open); input != inputs.end()) {
      open.push_back(*input);
    } else {
      open.back()->known_values = std::make_shared<const Array>(static_values_of(*open.back()));
      open.pop_back();
    }
  }
  return *term->known_values;
}

Term Writer::reshape(Term term, const Shape& shape) {
  if (term->type.elements() == 0 && !shape.empty() && std::ranges::min(shape) == 0) {
    return listed({shape, term->type.element}, {});
  }
  return term->shape() == shape ? term : op("reshape", {term}, {{"shape", shape}});
}

Term Writer::cast(Term term, ElementType type) {
  return term->type.element == type && !term->constant
             ? term
             : op("cast", {term}, {{"dtype", name_of(type)}});
}

void Writer::round_as_model(Term term) {
  const ElementType type = term->model_type.value_or(ElementType::Float);
  const bool is_narrow = is_floating(type) && type != ElementType::Float;
  if (!term->constant || term->is_named || !is_narrow || !is_floating(term->type.element)) {
    return;
  }
  Constant& constant = *term->constant;
  constant.values = [type, unrounded = constant.values] { return rounded_to(type, unrounded()); };
  if (constant.fill) {
    constant.fill = rounded(type, *constant.fill);
  }
}

std::vector<std::string> Writer::clipped() const {
  std::vector<std::string> names;
  for (const Value& value : m_values) {
    if (is_clipped(value)) {
      names.push_back(value.name);
    }
  }
  return names;
}

Constants Writer::constants() const {
  Constants constants;
  for (const Value& value : m_values) {
    if (const std::optional<Constant>& stored = value.stored()) {
      constants.emplace(value.name, stored->values);
    }
  }
  return constants;
}

}  // namespace tilesim::input::onnx
