// Pointwise arithmetic, logic and casts.
#include <cmath>
#include <numeric>
#include <utility>

#include "models/compiler/ops/broadcast.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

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
  return {context.cast_as_model(context.input(0), element_type_of(context.integer("to", 0)))};
}

Terms where(const NodeContext& context) {
  return {context.writer.op("where", {context.input(0), context.input(1), context.input(2)})};
}

Terms cast_like(const NodeContext& context) {
  return {context.cast_like(context.input(0), context.input(1))};
}

Term differing(const NodeContext& context, Term a, Term b) {
  return context.with_number("equal", context.op("equal", {a, b}), 0);
}

Terms exclusive_or(const NodeContext& context) {
  return {differing(context, context.input(0), context.input(1))};
}

Terms is_nan(const NodeContext& context) {
  return {differing(context, context.input(0), context.input(0))};
}

Terms is_infinite(const NodeContext& context) {
  Term x = context.input(0);
  const bool finds_positive = context.integer("detect_positive", 1) != 0;
  const bool finds_negative = context.integer("detect_negative", 1) != 0;
  if (!finds_positive && !finds_negative) {
    return {context.writer.filled({x->shape(), ElementType::Bool}, 0)};
  }
  Term compared = finds_positive && finds_negative ? context.op("abs", {x}) : x;
  return {context.with_number("equal", compared, finds_positive ? HUGE_VAL : -HUGE_VAL)};
}

Terms sign(const NodeContext& context) {
  Term x = context.input(0);
  if (is_integer(x->type.element)) {
    return {context.op("clip", {x}, {{"min", -1}, {"max", 1}})};
  }
  Term up_to_zero =
      context.op("where", {context.with_number("less", x, 0), context.scalar(-1, x), x});
  Term is_positive = context.op("less", {context.scalar(0, x), x});
  return {context.op("where", {is_positive, context.scalar(1, x), up_to_zero})};
}

/// Without `fmod`, the remainder has the divisor's sign.
Terms modulo(const NodeContext& context) {
  Term divisor = context.input(1);
  Term rest = context.op("fmod", {context.input(0), divisor});
  if (context.flag("fmod") || range_of(rest->type.element).lowest == 0) {
    return {rest};
  }
  Term signs_agree = context.op(
      "equal", {context.with_number("less", rest, 0), context.with_number("less", divisor, 0)});
  Term is_right = context.op("max", {signs_agree, context.with_number("equal", rest, 0)});
  return {context.op("where", {is_right, rest, context.op("add", {rest, divisor})})};
}

Terms mean_of_inputs(const NodeContext& context) {
  return {context.with_number("div", chained("add")(context).front(),
                              static_cast<double>(context.inputs.size()))};
}

Terms tangent(const NodeContext& context) {
  return {context.op(
      "div", {context.op("sin", {context.input(0)}), context.op("cos", {context.input(0)})})};
}

}  // namespace

Rules arithmetic_rules() {
  return {{"Abs", unary("abs")},
          {"Add", binary("add")},
          {"And", binary("min")},
          {"Cast", cast},
          {"CastLike", cast_like},
          {"Ceil", unary("ceil")},
          {"Clip", clip},
          {"Cos", unary("cos")},
          {"Div", binary("div")},
          {"Equal", binary("equal")},
          {"Erf", unary("erf")},
          {"Exp", unary("exp")},
          {"Floor", unary("floor")},
          {"Greater", binary("less", true)},
          {"GreaterOrEqual", or_equal(binary("less", true))},
          {"IsInf", is_infinite},
          {"IsNaN", is_nan},
          {"Less", binary("less")},
          {"LessOrEqual", or_equal(binary("less"))},
          {"Log", unary("log")},
          {"Max", chained("max")},
          {"Mean", mean_of_inputs},
          {"Min", chained("min")},
          {"Mod", modulo},
          {"Mul", binary("mul")},
          {"Neg", from_number("mul", -1)},
          {"Not", from_number("equal", 0)},
          {"Or", binary("max")},
          {"Pow", power},
          {"Reciprocal", from_number("div", 1)},
          {"Relu", unary("relu")},
          {"Round", unary("round")},
          {"Sigmoid", unary("sigmoid")},
          {"Sign", sign},
          {"Sin", unary("sin")},
          {"Sqrt", unary("sqrt")},
          {"Sub", binary("sub")},
          {"Sum", chained("add")},
          {"Tan", tangent},
          {"Tanh", unary("tanh")},
          {"Where", where},
          {"Xor", exclusive_or}};
}

}  // namespace tilesim::input::onnx
