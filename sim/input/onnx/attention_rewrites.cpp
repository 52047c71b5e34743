// Cheaper ways to scale and mask, which matter most for attention's scores.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "models/compiler/ops/broadcast.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

/// A larger constant is not looked into, since timing needs no values.
constexpr Count most_inspected_elements = Count{1} << 24;

bool can_be_inspected(const Value* term) {
  return term->constant && term->constant->is_at_hand &&
         term->type.elements() <= most_inspected_elements;
}

/// Whether a number and its inverse both have the full precision of a type.
bool has_good_inverse(double number, ElementType type) {
  const double limit = type == ElementType::Half ? 0x1p14 : 0x1p126;
  return std::abs(number) >= 1 / limit && std::abs(number) <= limit;
}

bool has_exact_inverse(double number) {
  int exponent = 0;
  return std::abs(std::frexp(number, &exponent)) == 0.5;
}

/// Whether each line of the scores along an axis has an element where the condition is `kept`.
bool keeps_some_of_each_line(const Value& condition, bool kept, Count axis_from_end) {
  const Array values = condition.constant->values();
  Shape starts = condition.shape();
  const std::vector<Count> strides = row_major_strides(starts);
  const Count axis = condition.rank() - axis_from_end;
  const Count length = axis < 0 ? 1 : std::exchange(starts[axis], 1);
  const Count step = axis < 0 ? 0 : strides[axis];
  bool keeps = true;
  compiler::for_each_position(starts, strides, [&](Count start) {
    keeps = keeps && std::ranges::any_of(std::views::iota(Count{0}, length), [&](Count i) {
              return (values.get(start + i * step) != 0) == kept;
            });
  });
  return keeps;
}

/// The least scale is that of heads of 1,024. A smaller one might leave half queries subnormal, and
/// one over 1 might make them overflow.
bool suits_queries(double scale) {
  constexpr double least_scale = 1.0 / 32;
  return scale >= least_scale && scale <= 1;
}

/// The x and the number of an op that is x times a number. Otherwise the term itself and 1.
std::pair<Term, double> as_scaled(Term term) {
  for (std::size_t i = 0; term->kind == "mul" && i < term->inputs.size(); ++i) {
    const std::optional<double> number = number_in(term->inputs[i]);
    if (number && term->inputs[1 - i]->type == term->type) {
      return {term->inputs[1 - i], *number};
    }
  }
  return {term, 1};
}

}  // namespace

std::optional<Replacement> multiply_by_inverse(const RewriteContext& context, Term op) {
  const ElementType type = op->type.element;
  if (op->kind != "div" || !is_floating(type) || !can_be_inspected(op->inputs[1])) {
    return std::nullopt;
  }
  Writer& writer = context.writer;
  Term divisor = op->inputs[1];
  const std::optional<double> number = number_in(divisor);
  Term inverse = number
                     ? writer.filled(divisor->type, 1 / *number)
                     : writer.op("div", {writer.filled({{}, divisor->type.element}, 1), divisor});
  // 41 * (1 / 41) is just under 1, which a comparison or a cast to an integer would show.
  const bool must_be_exact = context.decisive.contains(op);
  const auto suits = [&](double value) {
    return has_good_inverse(value, type) && (!must_be_exact || has_exact_inverse(value));
  };
  const std::vector<double> values =
      number ? std::vector{*number}
             : compiler::broadcast_values(divisor->constant->values(), divisor->shape());
  if (!is_float_or_half(type) || divisor->type.element != type ||
      !std::ranges::all_of(values, suits)) {
    return std::nullopt;
  }
  return Replacement{{}, "mul", {op->inputs[0], inverse}};
}

/// A softmax gives a weight of 0 both to the type's lowest number and to a finite score plus minus
/// infinity, as long as the line has some other score. A wholly masked line would differ.
std::optional<Replacement> add_mask(const RewriteContext& context, Term op) {
  if (op->kind != "where" || !can_be_inspected(op->inputs[0])) {
    return std::nullopt;
  }
  Writer& writer = context.writer;
  Term condition = op->inputs[0];
  const bool kept = number_in(op->inputs[2]).has_value();
  Term scores = op->inputs[kept ? 1 : 2];
  const std::optional<double> fill = number_in(op->inputs[kept ? 2 : 1]);
  if (!fill) {
    return std::nullopt;
  }
  const ElementType type = op->type.element;
  Term zero = writer.filled({{}, type}, 0);
  Term lowest = writer.filled({{}, type}, -HUGE_VAL);
  Term mask = writer.op("where", {condition, kept ? zero : lowest, kept ? lowest : zero});
  const auto softmax = context.softmax_axes.find(op);
  if (softmax == context.softmax_axes.end() || !is_float_or_half(type) ||
      !(*fill <= range_of(type).lowest) ||
      !keeps_some_of_each_line(*condition, kept, op->rank() - softmax->second)) {
    return std::nullopt;
  }
  return Replacement{{}, "add", {scores, mask}};
}

std::optional<Replacement> scale_queries(const RewriteContext& context, Term op) {
  for (std::size_t i = 0; op->kind == "mul" && i < op->inputs.size(); ++i) {
    Term scores = op->inputs[i];
    const double scale = number_in(op->inputs[1 - i]).value_or(0);
    if (scores->kind != "matmul" || !suits_queries(scale) || context.decisive.contains(op)) {
      continue;
    }
    Term queries = scores->inputs[0];
    const ElementType type = queries->type.element;
    if (!queries->constant && !scores->inputs[1]->constant && is_float_or_half(type) &&
        type == op->type.element && queries->type.elements() < scores->type.elements()) {
      Term scaled = context.writer.op("mul", {queries, context.writer.filled({{}, type}, scale)});
      return Replacement{{scores}, "matmul", {scaled, scores->inputs[1]}, scores->keys};
    }
  }
  return std::nullopt;
}

/// PyTorch scales the queries and the keys each by the root of the scale, and so would pass over
/// the whole of a cache.
std::optional<Replacement> scale_queries_for_keys(const RewriteContext& context, Term op) {
  if (op->kind != "matmul" || context.decisive.contains(op)) {
    return std::nullopt;
  }
  const auto [queries, query_scale] = as_scaled(op->inputs[0]);
  const auto [keys, key_scale] = as_scaled(op->inputs[1]);
  const ElementType type = queries->type.element;
  if (keys == op->inputs[1] || queries->constant || !is_float_or_half(type) ||
      queries->type.elements() > keys->type.elements() || !suits_queries(query_scale * key_scale)) {
    return std::nullopt;
  }
  Term scaled = context.writer.op(
      "mul", {queries, context.writer.filled({{}, type}, query_scale * key_scale)});
  return Replacement{{op->inputs[1]}, "matmul", {scaled, keys}, op->keys};
}

}  // namespace tilesim::input::onnx
