// Pointwise operators, reductions and normalisations along axes.
#include <numeric>
#include <utility>

#include "models/compiler/ops/reference.hpp"
#include "sim/input/onnx/node_context.hpp"

namespace tilesim::input::onnx {
namespace {

Rule unary(std::string_view kind) {
  return [kind](const NodeContext& context) {
    return Terms{context.writer.op(kind, {context.input(0)})};
  };
}

Rule binary(std::string_view kind, bool swaps = false) {
  return [=](const NodeContext& context) {
    return Terms{
        context.writer.op(kind, {context.input(swaps ? 1 : 0), context.input(swaps ? 0 : 1)})};
  };
}

/// Over any number of inputs, from the left.
Rule chained(std::string_view kind) {
  return [kind](const NodeContext& context) {
    const Terms all = context.all_inputs();
    const auto join = [&](Term a, Term b) { return context.writer.op(kind, {a, b}); };
    return Terms{std::accumulate(all.begin() + 1, all.end(), all.front(), join)};
  };
}

/// With a number as its first operand.
Rule from_number(std::string_view kind, double number) {
  return [=](const NodeContext& context) {
    return Terms{
        context.writer.op(kind, {context.scalar(number, context.input(0)), context.input(0)})};
  };
}

/// Not the opposite comparison's negation, which would be true of NaN.
Rule or_equal(const Rule& comparison) {
  return [comparison](const NodeContext& context) {
    Term strictly = comparison(context).front();
    return Terms{context.writer.op("max", {strictly, binary("equal")(context).front()})};
  };
}

/// Whether a term is known to hold only whole numbers.
bool is_whole(Term term) {
  if (!is_floating(term->type.element)) {
    return true;
  }
  if (!term->constant || !term->constant->is_at_hand) {
    return false;
  }
  return std::ranges::all_of(compiler::broadcast_values(term->constant->values(), term->shape()),
                             [](double value) { return holds(ElementType::Int, value); });
}

/// A cast, unless the term has that type already.
Term as_type(Writer& writer, Term term, ElementType type) {
  return term->type.element == type ? term : writer.cast(term, type);
}

/// Floats are exact for small integers only, so a whole exponent is applied in the base's own type.
Term integer_power(Writer& writer, Term base, Term exponent) {
  const ElementType type = base->type.element;
  Term times =
      is_floating(exponent->type.element) ? writer.cast(exponent, ElementType::Int) : exponent;
  Term exact = as_type(writer, writer.op("pow", {base, times}), type);
  if (is_whole(exponent)) {
    return exact;
  }
  Term real = writer.cast(exponent, ElementType::Float);
  Term has_no_fraction = writer.op("equal", {writer.cast(times, ElementType::Float), real});
  Term nearest = writer.op("pow", {writer.cast(base, ElementType::Float), real});
  return writer.op("where", {has_no_fraction, exact, writer.cast(nearest, type)});
}

/// The result has the base's type, whatever the exponent's.
Terms power(const NodeContext& context) {
  Writer& writer = context.writer;
  Term base = context.input(0);
  Term exponent = context.input(1);
  if (exponent->constant && exponent->constant->fill == 2 && exponent->type.elements() == 1 &&
      exponent->rank() <= base->rank()) {
    return {writer.op("mul", {base, base})};
  }
  const ElementType type = base->type.element;
  if (!is_floating(type)) {
    return {integer_power(writer, base, exponent)};
  }
  Term result = writer.op("pow", {writer.cast(base, type), writer.cast(exponent, type)});
  result->model_type = base->model_type;
  return {result};
}

/// Bounds that are constants become keys. The upper bound applies last, so it wins if they cross.
Terms clip(const NodeContext& context) {
  Term result = context.input(0);
  Literal::Entries keys;
  const auto apply_keys = [&] {
    if (!keys.empty()) {
      result = context.writer.op("clip", {result}, std::exchange(keys, {}));
    }
  };
  std::size_t position = 0;
  for (const auto& [bound, kind] : {std::pair{"min", "max"}, std::pair{"max", "min"}}) {
    Term given = context.optional_input(++position);
    const bool is_known = given != nullptr && given->constant && given->constant->fill;
    if (is_known || context.attribute(bound) != nullptr) {
      keys.emplace_back(bound, is_known ? *given->constant->fill : context.real(bound, 0));
    } else if (given != nullptr) {
      apply_keys();
      result = context.writer.op(kind, {result, given});
    }
  }
  apply_keys();
  return {result};
}

Terms gelu(const NodeContext& context) {
  return {context.writer.op("gelu", {context.input(0)},
                            {{"approximate", context.text("approximate") == "tanh"}})};
}

Terms silu(const NodeContext& context) {
  Term x = context.input(0);
  const double alpha = context.real("alpha", 1);
  Term gate = context.writer.op(
      "sigmoid", {alpha == 1 ? x : context.writer.op("mul", {x, context.scalar(alpha, x)})});
  return {context.writer.op("mul", {x, gate})};
}

/// A cast to one of the model's types.
Term cast_as_model(const NodeContext& context, Term term, ElementType type) {
  Term result = context.writer.cast(term, context.running(type));
  if (result != term) {
    result->model_type = type;
  }
  return result;
}

/// Whether a float is known to hold each of a term's values.
bool is_exact_in_float(Term term) {
  const ElementType type = term->type.element;
  if (!is_integer(type) || size_of(type) < word_bytes) {
    return true;
  }
  if (!term->constant || !term->constant->is_at_hand) {
    return term->kind == "cast" && is_exact_in_float(term->inputs.front());
  }
  return std::ranges::all_of(
      compiler::broadcast_values(term->constant->values(), term->shape()),
      [](double value) { return rounded(ElementType::Float, value) == value; });
}

Terms cast(const NodeContext& context) {
  constexpr Count double_code = 11;
  if (context.integer("to", 0) == double_code && !is_exact_in_float(context.input(0))) {
    throw InputError(
        fmt::format("doubles run as floats, which may not hold the integers of '{}' exactly",
                    context.input(0)->name),
        "export the model with integer arithmetic here, or with a cast to float");
  }
  return {cast_as_model(context, context.input(0), element_type_of(context.integer("to", 0)))};
}

Terms cast_like(const NodeContext& context) {
  const Value& like = *context.input(1);
  const ElementType type = like.type.element;
  return {cast_as_model(context, context.input(0),
                        is_floating(type) ? like.model_type.value_or(ElementType::Float) : type)};
}

Terms where(const NodeContext& context) {
  return {context.writer.op("where", {context.input(0), context.input(1), context.input(2)})};
}

std::vector<Count> axes_from(Count first, Term term) {
  std::vector<Count> axes(std::max<Count>(term->rank() - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

/// `function` is one of `reduce`'s, or "mean".
Term reduced(Writer& writer, Term term, std::string_view function, const std::vector<Count>& axes,
             bool keeps) {
  const bool is_mean = function == "mean";
  Literal::Entries keys{{"fn", is_mean ? "add" : function}, {"dims", axes}, {"keep_dims", keeps}};
  double count = 1;
  for (const Count axis : axes) {
    count *= static_cast<double>(term->shape()[NodeContext::axis_within(axis, term->rank())]);
  }
  const ElementType type = term->type.element;
  if (is_mean && is_integer(type)) {
    // The sum must not wrap, and a rounded reciprocal would truncate to one too few.
    keys.emplace_back("dtype", name_of(ElementType::Int64));
    Term sum = writer.op("reduce", {term}, keys);
    return as_type(writer, writer.op("div", {sum, writer.filled({{}, ElementType::Int64}, count)}),
                   type);
  }
  if (is_mean) {
    keys.emplace_back("scale", 1 / count);
  }
  return as_type(writer, writer.op("reduce", {term}, keys), type);
}

Rule reduction(std::string_view function) {
  return [function](const NodeContext& context) {
    std::vector<Count> axes = context.list("axes", 1);
    if (axes.empty() && context.integer("noop_with_empty_axes", 0) == 0) {
      axes = axes_from(0, context.input(0));
    }
    return Terms{reduced(context.writer, context.input(0), function, axes,
                         context.integer("keepdims", 1) != 0)};
  };
}

Rule global_pool(std::string_view function) {
  return [function](const NodeContext& context) {
    return Terms{
        reduced(context.writer, context.input(0), function, axes_from(2, context.input(0)), true)};
  };
}

/// With all the axes from one on joined.
Term joined_from(Writer& writer, Term term, Count axis) {
  Shape shape(term->shape().begin(), term->shape().begin() + axis);
  shape.push_back(element_count({term->shape().begin() + axis, term->shape().end()}));
  return writer.reshape(term, shape);
}

Terms softmax(const NodeContext& context) {
  // Before opset 13, it works on all the axes from that one on.
  constexpr Count on_one_axis_from = 13;
  const bool is_on_one_axis = context.node.opset >= on_one_axis_from;
  Term x = context.input(0);
  const Count axis =
      NodeContext::axis_within(context.integer("axis", is_on_one_axis ? -1 : 1), x->rank());
  Term lines = is_on_one_axis ? x : joined_from(context.writer, x, axis);
  return {
      context.writer.reshape(context.writer.op("softmax", {lines}, {{"axis", axis}}), x->shape())};
}

/// The mean and the inverse deviation, worked out in floats and given in the node's `stash_type`.
Terms statistics_of(const NodeContext& context, Count axis, double epsilon) {
  constexpr Count float_code = 1;
  Writer& writer = context.writer;
  Term x = as_type(writer, context.input(0), ElementType::Float);
  Term mean = reduced(writer, x, "mean", axes_from(axis, x), true);
  Term centred = writer.op("sub", {x, mean});
  Term variance =
      reduced(writer, writer.op("mul", {centred, centred}), "mean", axes_from(axis, x), true);
  Term deviation = writer.op("sqrt", {writer.op("add", {variance, context.scalar(epsilon, x)})});
  Term inverse = writer.op("div", {context.scalar(1, x), deviation});
  const ElementType stash = element_type_of(context.integer("stash_type", float_code));
  return {cast_as_model(context, mean, stash), cast_as_model(context, inverse, stash)};
}

/// The mean and the inverse deviation run only if something reads them.
Terms layer_normalisation(const NodeContext& context) {
  constexpr double usual_epsilon = 1e-5;
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Count axis = NodeContext::axis_within(context.integer("axis", -1), x->rank());
  const double epsilon = context.real("epsilon", usual_epsilon);
  Terms inputs{joined_from(writer, x, axis)};
  for (Term given : {context.input(1), context.optional_input(2)}) {
    if (given == nullptr) {
      continue;
    }
    const Count outer = std::max<Count>(given->rank() - (x->rank() - axis), 0);
    Shape shape(given->shape().begin(), given->shape().begin() + outer);
    shape.insert(shape.end(), x->shape().begin() + axis, x->shape().end());
    inputs.push_back(joined_from(
        writer, shape == given->shape() ? given : writer.op("expand", {given}, {{"shape", shape}}),
        outer));
  }
  Term result = writer.reshape(writer.op("layer_norm", inputs, {{"epsilon", epsilon}}), x->shape());
  const Terms statistics = statistics_of(context, axis, epsilon);
  return {result, statistics.front(), statistics.back()};
}

}  // namespace

Rules arithmetic_rules() {
  return {{"Add", binary("add")},
          {"And", binary("min")},
          {"Cast", cast},
          {"CastLike", cast_like},
          {"Clip", clip},
          {"Div", binary("div")},
          {"Equal", binary("equal")},
          {"Erf", unary("erf")},
          {"Exp", unary("exp")},
          {"Gelu", gelu},
          {"GlobalAveragePool", global_pool("mean")},
          {"GlobalMaxPool", global_pool("max")},
          {"Greater", binary("less", true)},
          {"GreaterOrEqual", or_equal(binary("less", true))},
          {"LayerNormalization", layer_normalisation},
          {"Less", binary("less")},
          {"LessOrEqual", or_equal(binary("less"))},
          {"Max", chained("max")},
          {"Min", chained("min")},
          {"Mul", binary("mul")},
          {"Neg", from_number("mul", -1)},
          {"Not", from_number("equal", 0)},
          {"Or", binary("max")},
          {"Pow", power},
          {"Reciprocal", from_number("div", 1)},
          {"ReduceMax", reduction("max")},
          {"ReduceMean", reduction("mean")},
          {"ReduceMin", reduction("min")},
          {"ReduceProd", reduction("mul")},
          {"ReduceSum", reduction("add")},
          {"ReduceSumSquare", reduction("square_add")},
          {"Relu", unary("relu")},
          {"Sigmoid", unary("sigmoid")},
          {"Silu", silu},
          {"Softmax", softmax},
          {"Sqrt", unary("sqrt")},
          {"Sub", binary("sub")},
          {"Sum", chained("add")},
          {"Swish", silu},
          {"Tanh", unary("tanh")},
          {"Where", where}};
}

}  // namespace tilesim::input::onnx
