#include "sim/input/onnx/batch_norm.hpp"

#include <cmath>

#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

struct NormInput {
  enum : std::uint8_t { Scale = 1, Bias, Mean, Variance };
};

/// The gain and the offset of each channel, such that a batch normalisation is x * gain + offset.
/// `bias`, if not null, was added to x before.
std::pair<Term, Term> gain_and_offset(const NodeContext& context, Term bias) {
  Writer& writer = context.writer;
  const auto in_float = [&](Term term) { return as_type(writer, term, ElementType::Float); };
  Term variance = in_float(context.input(NormInput::Variance));
  variance = writer.op("add", {variance, context.scalar(context.epsilon(), variance)});
  Term gain =
      writer.op("div", {in_float(context.input(NormInput::Scale)), writer.op("sqrt", {variance})});
  Term mean = in_float(context.input(NormInput::Mean));
  if (bias != nullptr) {
    mean = writer.op("sub", {mean, in_float(bias)});
  }
  return {gain, writer.op("sub", {in_float(context.input(NormInput::Bias)),
                                  writer.op("mul", {mean, gain})})};
}

/// Whether a gain and an offset can be applied in a type. Results are of about unit size, so a
/// large offset cancels most of the product, and leaves little but the rounding errors of the two.
bool suits_type(Term gain, Term offset, ElementType type) {
  constexpr double largest_offset = 64;
  const auto is_within = [](Term term, double limit) {
    if (!term->constant || !term->constant->has_inline_values) {
      return term->constant.has_value();  // Timing must not need a model's external weights.
    }
    return all_values(term->constant->values(),
                      [&](double value) { return std::abs(value) <= limit; });
  };
  return type == ElementType::Float ||
         (is_within(gain, range_of(type).highest) && is_within(offset, largest_offset));
}

/// A batch normalisation in training mode. The running mean and variance are computed only if
/// something reads them.
Terms normalised_by_batch(const NodeContext& context) {
  constexpr double usual_momentum = 0.9;
  Writer& writer = context.writer;
  Term x = context.input(0);
  Term result =
      context.op("batch_norm", {x, context.input(NormInput::Scale), context.input(NormInput::Bias)},
                 {{"epsilon", context.epsilon()}});

  std::vector<Count> axes = counting({0, x->rank()});
  std::erase(axes, 1);
  Term wide = as_type(writer, x, ElementType::Float);
  Term mean = reduced(writer, wide, "mean", axes, false);
  Term variance = variance_about(writer, wide, along(writer, mean, 1, x->rank()), axes, false);
  const auto running = [&](Term before, Term now) {
    const double momentum = context.real("momentum", usual_momentum);
    return context.cast_like(context.op("add", {context.with_number("mul", before, momentum),
                                                context.with_number("mul", now, 1 - momentum)}),
                             before);
  };
  return {result, running(context.input(NormInput::Mean), mean),
          running(context.input(NormInput::Variance), variance)};
}

Terms batch_normalisation(const NodeContext& context) {
  return context.flag("training_mode") ? normalised_by_batch(context)
                                       : Terms{batch_normalised(context, context.input(0))};
}

}  // namespace

std::optional<WeightsAndBias> with_batch_norm_folded(const NodeContext& context,
                                                     WeightsAndBias layer) {
  Writer& writer = context.writer;
  const auto [gain, offset] = gain_and_offset(context, layer.bias);
  const ElementType type = layer.weights->type.element;
  if (!suits_type(gain, offset, type)) {
    return std::nullopt;
  }
  Term by_filter = along(writer, writer.cast(gain, type), 0, layer.weights->rank());
  return WeightsAndBias{writer.op("mul", {layer.weights, by_filter}), writer.cast(offset, type)};
}

Term batch_normalised(const NodeContext& context, Term x) {
  Writer& writer = context.writer;
  const auto [gain, offset] = gain_and_offset(context, nullptr);
  const ElementType type = x->type.element;
  const ElementType working = suits_type(gain, offset, type) ? type : ElementType::Float;
  const auto beside_x = [&](Term term) {
    return along(writer, writer.cast(term, working), 1, x->rank());
  };
  Term result = writer.op("add", {writer.op("mul", {x, beside_x(gain)}), beside_x(offset)});
  return working == type ? result : writer.cast(result, type);
}

Rules batch_norm_rules() {
  return {{"BatchNormalization", batch_normalisation}};
}

}  // namespace tilesim::input::onnx
