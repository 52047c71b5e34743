// Reductions, running sums and the search for the largest values.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

bool keeps_axes(const NodeContext& context) {
  return context.integer("keepdims", 1) != 0;
}

/// Reduces a term that has the shape of the node's input, over the node's axes.
Term over_axes(const NodeContext& context, Term term, std::string_view function) {
  std::vector<Count> axes = context.list("axes", 1);
  if (axes.empty() && !context.flag("noop_with_empty_axes")) {
    axes = counting({0, term->rank()});
  }
  return reduced(context.writer, term, function, axes, keeps_axes(context));
}

/// A rule for a reduction. `before` and `after` name any pointwise ops on its input and on its
/// result.
Rule reduction(std::string_view function, std::string_view before = {},
               std::string_view after = {}) {
  return [=](const NodeContext& context) {
    Term x = context.input(0);
    Term result = over_axes(context, before.empty() ? x : context.op(before, {x}), function);
    return Terms{after.empty()
                     ? result
                     : as_type(context.writer, context.op(after, {result}), x->type.element)};
  };
}

Rule global_pool(std::string_view function) {
  return [function](const NodeContext& context) {
    Term x = context.input(0);
    return Terms{reduced(context.writer, x, function, counting({2, x->rank()}), true)};
  };
}

/// A decreasing function of x, so that the smallest values become the largest. It cannot overflow
/// an integer.
Term mirrored(const NodeContext& context, Term x) {
  const ValueRange range = range_of(x->type.element);
  if (is_floating(x->type.element)) {
    return context.with_number("mul", x, -1);
  }
  return context.op("sub", {context.scalar(range.lowest == 0 ? range.highest : -1, x), x});
}

Terms top_values(const NodeContext& context) {
  const Count k = context.optional_input(1) != nullptr ? context.number(1) : context.size("k");
  const bool wants_largest = context.integer("largest", 1) != 0;
  const auto ordered = [&](Term term) { return wants_largest ? term : mirrored(context, term); };
  const Terms top = context.writer.top_k(ordered(context.input(0)), k, context.axis(-1));
  return {ordered(top.front()), context.writer.cast(top.back(), ElementType::Int64)};
}

Rule index_of_extreme(bool wants_largest) {
  return [wants_largest](const NodeContext& context) {
    Writer& writer = context.writer;
    const Count axis = context.axis(0);
    Term x = wants_largest ? context.input(0) : mirrored(context, context.input(0));
    const bool wants_last = context.flag("select_last_index");
    Term found = writer.top_k(wants_last ? reversed(writer, x, axis) : x, 1, axis).back();
    if (wants_last) {
      found = context.op("sub",
                         {context.scalar(static_cast<double>(x->shape()[axis] - 1), found), found});
    }
    found = writer.cast(found, ElementType::Int64);
    return Terms{keeps_axes(context) ? found : with_axes(writer, found, {axis, axis + 1}, {})};
  };
}

/// CumSum, by Hillis and Steele's scan: each round adds the sums so far, shifted twice as far as
/// before.
Terms running_sum(const NodeContext& context) {
  Writer& writer = context.writer;
  Term sums = context.input(0);
  const Count axis = NodeContext::axis_within(context.number(1), sums->rank());
  const Count size = sums->shape()[axis];
  const auto shifted = [&](Term term, Count distance) {
    return context.flag("reverse")
               ? padded(writer, part_between(writer, term, axis, {distance, size}), axis,
                        {0, distance})
               : padded(writer, part_between(writer, term, axis, {0, size - distance}), axis,
                        {distance, 0});
  };
  for (Count distance = 1; distance < size; distance *= 2) {
    sums = context.op("add", {sums, shifted(sums, distance)});
  }
  return {context.flag("exclusive") ? shifted(sums, 1) : sums};
}

}  // namespace

Rules reduction_rules() {
  return {{"ArgMax", index_of_extreme(true)},
          {"ArgMin", index_of_extreme(false)},
          {"CumSum", running_sum},
          {"GlobalAveragePool", global_pool("mean")},
          {"GlobalMaxPool", global_pool("max")},
          {"ReduceL1", reduction("add", "abs")},
          {"ReduceL2", reduction("square_add", {}, "sqrt")},
          {"ReduceLogSum", reduction("add", {}, "log")},
          {"ReduceLogSumExp", reduction("log_add")},
          {"ReduceMax", reduction("max")},
          {"ReduceMean", reduction("mean")},
          {"ReduceMin", reduction("min")},
          {"ReduceProd", reduction("mul")},
          {"ReduceSum", reduction("add")},
          {"ReduceSumSquare", reduction("square_add")},
          {"TopK", top_values}};
}

}  // namespace tilesim::input::onnx
