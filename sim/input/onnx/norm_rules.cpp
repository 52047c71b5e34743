// Softmax, cross-entropy and the normalisations, apart from batch normalisation.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// A rule for an operator that works along one axis, as Softmax does. `of_lines` is given the
/// tensor and that axis.
Rule over_lines(Term (*of_lines)(const NodeContext&, Term, Count)) {
  return [of_lines](const NodeContext& context) {
    // Before opset 13, it works on all the axes from that one on.
    constexpr Count on_one_axis_from = 13;
    const bool is_on_one_axis = context.node.opset >= on_one_axis_from;
    Term x = context.input(0);
    const Count axis = context.axis(is_on_one_axis ? -1 : 1);
    Term lines = is_on_one_axis ? x : joined_from(context.writer, x, axis);
    return Terms{context.writer.reshape(of_lines(context, lines, axis), x->shape())};
  };
}

Term softmax(const NodeContext& context, Term x, Count axis) {
  return context.op("softmax", {x}, {{"axis", axis}});
}

/// A log-softmax. It does not take the logarithm of a softmax, whose smallest values underflow.
Term log_softmax(const NodeContext& context, Term x, Count axis) {
  Term shifted = context.op("sub", {x, reduced(context.writer, x, "max", {axis}, true)});
  Term sum = reduced(context.writer, context.op("exp", {shifted}), "add", {axis}, true);
  return context.op("sub", {shifted, context.op("log", {sum})});
}

/// The labels, with 0 in place of ignored ones, and the weight of each in the loss. The weights are
/// null if all are 1.
std::pair<Term, Term> labels_and_weights(const NodeContext& context) {
  Writer& writer = context.writer;
  Term labels = writer.reshape(context.input(1), {-1});
  Term ignored = nullptr;
  if (context.attribute("ignore_index") != nullptr) {
    const auto ignore_index = static_cast<double>(context.integer("ignore_index", 0));
    ignored = context.with_number("equal", labels, ignore_index);
    labels = context.op("where", {ignored, context.scalar(0, labels), labels});
  }
  Term weights = context.optional_input(2);
  if (weights != nullptr) {
    weights = as_type(writer, context.apply("Gather", {weights, labels}), ElementType::Float);
  }
  if (ignored != nullptr) {
    Term counted = writer.cast(context.apply("Not", {ignored}), ElementType::Float);
    weights = weights != nullptr ? context.op("mul", {weights, counted}) : counted;
  }
  return {labels, weights};
}

/// SoftmaxCrossEntropyLoss, on scores of [batch, classes, ...]. The log-probabilities are computed
/// only if something reads them.
Terms cross_entropy_loss(const NodeContext& context) {
  Writer& writer = context.writer;
  Term scores = context.input(0);
  require_valid(scores->rank() >= 2, "its scores have no axis of classes");
  std::vector<Count> classes_last = counting({0, scores->rank()});
  std::rotate(classes_last.begin() + 1, classes_last.begin() + 2, classes_last.end());
  Term rows = writer.reshape(permuted(writer, scores, classes_last), {-1, scores->shape()[1]});
  const auto [labels, weights] = labels_and_weights(context);
  Term loss = as_type(writer, context.op("cross_entropy", {rows, labels}), ElementType::Float);
  if (weights != nullptr) {
    loss = context.op("mul", {loss, weights});
  }
  const std::string reduction = context.choice("reduction", {"mean", "sum", "none"});
  const auto total = [&](Term term) { return reduced(writer, term, "add", {0}, false); };
  if (reduction == "none") {
    loss = writer.reshape(loss, context.input(1)->shape());
  } else if (reduction == "sum") {
    loss = total(loss);
  } else {
    loss = weights != nullptr ? context.op("div", {total(loss), total(weights)})
                              : reduced(writer, loss, "mean", {0}, false);
  }
  return {as_type(writer, loss, scores->type.element), log_softmax(context, scores, 1)};
}

/// The mean and the inverse deviation, worked out in floats and given in the node's `stash_type`.
Terms statistics_of(const NodeContext& context, Count axis, double epsilon) {
  constexpr Count float_code = 1;
  Writer& writer = context.writer;
  Term x = as_type(writer, context.input(0), ElementType::Float);
  const std::vector<Count> axes = counting({axis, x->rank()});
  Term mean = reduced(writer, x, "mean", axes, true);
  Term variance = variance_about(writer, x, mean, axes, true);
  Term deviation = writer.op("sqrt", {writer.op("add", {variance, context.scalar(epsilon, x)})});
  Term inverse = writer.op("div", {context.scalar(1, x), deviation});
  const ElementType stash = element_type_of(context.integer("stash_type", float_code));
  return {context.cast_as_model(mean, stash), context.cast_as_model(inverse, stash)};
}

/// A `layer_norm` or an `rms_norm` over all the axes from the node's on.
Term over_last_axes(const NodeContext& context, std::string_view kind) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Count axis = context.axis(-1);
  Terms inputs{joined_from(writer, x, axis)};
  for (Term given : {context.input(1), context.optional_input(2)}) {
    if (given == nullptr) {
      continue;
    }
    const Count outer = std::max<Count>(given->rank() - (x->rank() - axis), 0);
    const Shape shape =
        followed_by(sizes_between(given, {0, outer}), sizes_between(x, {axis, x->rank()}));
    inputs.push_back(joined_from(
        writer, shape == given->shape() ? given : expanded(writer, given, shape), outer));
  }
  return writer.reshape(writer.op(kind, inputs, {{"epsilon", context.epsilon()}}), x->shape());
}

/// LayerNormalization. The mean and the inverse deviation are computed only if something reads
/// them.
Terms layer_normalisation(const NodeContext& context) {
  Term result = over_last_axes(context, "layer_norm");
  const Terms statistics = statistics_of(context, context.axis(-1), context.epsilon());
  return {result, statistics.front(), statistics.back()};
}

/// RMSNormalization. The result has the scale's type.
Terms rms_normalisation(const NodeContext& context) {
  return {context.cast_like(over_last_axes(context, "rms_norm"), context.input(1))};
}

/// A normalisation over groups of channels. The scale and the bias have a value for each channel,
/// or before opset 21 for each group.
Term by_groups(const NodeContext& context, Count groups) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Shape outer = sizes_between(x, {0, 2});
  require_valid(groups > 0 && outer.back() % groups == 0, "its groups do not divide its channels");
  Term lines = writer.reshape(x, {outer.front(), groups, -1});
  Term result = writer.reshape(context.op("layer_norm", {lines}, {{"epsilon", context.epsilon()}}),
                               x->shape());
  const auto by_channel = [&](Term term) {
    const bool is_by_group = term->shape() == Shape{groups};
    return along(writer, repeated(writer, term, 0, is_by_group ? outer.back() / groups : 1), 1,
                 x->rank());
  };
  result = context.op("mul", {result, by_channel(context.input(1))});
  return context.op("add", {result, by_channel(context.input(2))});
}

Terms group_normalisation(const NodeContext& context) {
  return {by_groups(context, context.size("num_groups"))};
}

Terms instance_normalisation(const NodeContext& context) {
  return {by_groups(context, sizes_between(context.input(0), {1, 2}).front())};
}

/// LpNormalization. A line of zeros stays zeros.
Terms unit_length(const NodeContext& context) {
  const Count p = context.integer("p", 2);
  require_valid(p == 1 || p == 2, "its p is neither 1 nor 2");
  Term x = context.input(0);
  Term length = context.apply(p == 1 ? "ReduceL1" : "ReduceL2", {x},
                              {{"axes", {.integers = {context.axis(-1)}}}});
  Term is_zero = context.with_number("equal", length, 0);
  return {context.op("div", {x, context.op("where", {is_zero, context.scalar(1, x), length})})};
}

/// LRN, which divides each element by a power of the sum of squares in the channels around it.
Terms local_response(const NodeContext& context) {
  constexpr double usual_alpha = 1e-4;
  constexpr double usual_beta = 0.75;
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Count channels = sizes_between(x, {1, 2}).front();
  const Count size = context.size("size");
  const Margins reach{std::min((size - 1) / 2, channels), std::min(size / 2, channels)};
  Term squares = padded(writer, context.op("mul", {x, x}), 1, reach);
  Term sum = part_between(writer, squares, 1, {0, channels});
  for (Count first = 1; first <= reach.before + reach.after; ++first) {
    sum = context.op("add", {sum, part_between(writer, squares, 1, {first, first + channels})});
  }
  Term scaled_sum = context.with_number(
      "mul", sum, context.real("alpha", usual_alpha) / static_cast<double>(size));
  Term base = context.with_number("add", scaled_sum, context.real("bias", 1));
  return {
      context.op("mul", {context.with_number("pow", base, -context.real("beta", usual_beta)), x})};
}

}  // namespace

Rules norm_rules() {
  return {{"GroupNormalization", group_normalisation},
          {"InstanceNormalization", instance_normalisation},
          {"LRN", local_response},
          {"LayerNormalization", layer_normalisation},
          {"LogSoftmax", over_lines(log_softmax)},
          {"LpNormalization", unit_length},
          {"RMSNormalization", rms_normalisation},
          {"SimplifiedLayerNormalization", rms_normalisation},
          {"Softmax", over_lines(softmax)},
          {"SoftmaxCrossEntropyLoss", cross_entropy_loss}};
}

}  // namespace tilesim::input::onnx
