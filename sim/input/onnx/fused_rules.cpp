// onnxruntime's fused layers, as the standard operators that they stand for.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

Term plus(const NodeContext& context, Term term, Term optional) {
  return optional == nullptr ? term : context.op("add", {term, optional});
}

Rule gelu_of_sum(bool is_approximate) {
  return [is_approximate](const NodeContext& context) {
    return Terms{context.op("gelu", {plus(context, context.input(0), context.optional_input(1))},
                            {{"approximate", is_approximate}})};
  };
}

Terms quick_gelu(const NodeContext& context) {
  constexpr double usual_alpha = 1.702;
  return {context.apply("Swish", {context.input(0)},
                        {{"alpha", {.reals = {context.real("alpha", usual_alpha)}}}})};
}

Term activated(const NodeContext& context, Term term, const Attributes& attributes) {
  const std::string type = context.text("activation");
  return type.empty() ? term : context.apply(type, {term}, attributes);
}

/// FusedConv. A fourth input is added to the result before the activation.
Terms fused_convolution(const NodeContext& context) {
  Term result =
      context.apply("Conv", {context.input(0), context.input(1), context.optional_input(2)},
                    context.node.attributes);
  const Words names =
      context.text("activation") == "Clip" ? Words{"min", "max"} : Words{"alpha", "beta"};
  const Attribute* given = context.attribute("activation_params");
  Attributes attributes;
  for (std::size_t i = 0; given != nullptr && i < std::min(given->reals.size(), names.size());
       ++i) {
    attributes.emplace(names[i], Attribute{.reals = {given->reals[i]}});
  }
  return {activated(context, plus(context, result, context.optional_input(3)), attributes)};
}

Terms fused_gemm(const NodeContext& context) {
  constexpr std::string_view prefix = "activation_";
  Attributes attributes;
  for (const auto& [name, value] : context.node.attributes) {
    if (name.starts_with(prefix)) {
      attributes.emplace(name.substr(prefix.size()), value);
    }
  }
  return {activated(context, context.apply("Gemm", context.inputs, context.node.attributes),
                    attributes)};
}

/// FusedMatMul. `transBatchA` and `transBatchB` move an operand's first axis to just before its
/// last.
Terms fused_product(const NodeContext& context) {
  const auto operand = [&](std::size_t position, const std::string& letter) {
    Term term = context.input(position);
    if (context.flag("transBatch" + letter) && term->rank() > 2) {
      std::vector<Count> order = counting({0, term->rank()});
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
      term = permuted(context.writer, term, order);
    }
    return context.flag("trans" + letter) ? last_two_swapped(context.writer, term) : term;
  };
  return {context.apply("Gemm", {operand(0, "A"), operand(1, "B")},
                        {{"alpha", {.reals = {context.real("alpha", 1)}}}})};
}

Attributes fused_epsilon(const NodeContext& context) {
  constexpr double usual_epsilon = 1e-12;
  return {{"epsilon", {.reals = {context.real("epsilon", usual_epsilon)}}}};
}

/// Normalises the sum of two inputs and a bias. That sum is the fourth output.
Rule norm_of_sum(bool is_centred) {
  return [is_centred](const NodeContext& context) {
    Term sum = context.op("add", {context.input(0), context.input(1)});
    sum = plus(context, sum, context.optional_input(is_centred ? 4 : 3));
    Term result = is_centred ? context.apply("LayerNormalization",
                                             {sum, context.input(2), context.optional_input(3)},
                                             fused_epsilon(context))
                             : context.apply("RMSNormalization", {sum, context.input(2)},
                                             fused_epsilon(context));
    return Terms{result, nullptr, nullptr, sum};
  };
}

/// EmbedLayerNormalization, which is BERT's first layer. Its second output is the length of each
/// sequence.
Terms embedding_and_norm(const NodeContext& context) {
  enum Input : std::uint8_t {
    Ids,
    SegmentIds,
    WordTable,
    PositionTable,
    SegmentTable,
    Scale,
    Bias,
    Mask,
    Positions
  };
  Writer& writer = context.writer;
  Term ids = context.input(Ids);
  const Shape shape = sizes_between(ids, {0, 2});
  Term positions = context.optional_input(Positions);
  const auto rows_of = [&](Input table, Term indices) {
    return context.apply("Gather", {context.input(table), indices});
  };
  Term words = rows_of(WordTable, ids);
  if (positions == nullptr) {
    positions = progression(writer, shape.back());
  }
  Term sum = context.op("add", {words, rows_of(PositionTable, positions)});
  if (Term segments = context.optional_input(SegmentIds)) {
    sum = context.op("add", {sum, rows_of(SegmentTable, segments)});
  }
  Term result =
      context.apply("LayerNormalization", {sum, context.input(Scale), context.input(Bias)},
                    fused_epsilon(context));
  Term mask = context.optional_input(Mask);
  return {result,
          mask != nullptr ? reduced(writer, mask, "add", {1}, false)
                          : writer.filled({{shape.front()}, ElementType::Int}, 0),
          sum};
}

/// com.microsoft.GroupNorm. The channels are last by default, and `activation` asks for SiLU.
Terms fused_group_norm(const NodeContext& context) {
  Writer& writer = context.writer;
  const bool has_channels_last = context.integer("channels_last", 1) != 0;
  Term x = has_channels_last ? permuted(writer, context.input(0), {0, 3, 1, 2}) : context.input(0);
  Attributes attributes = context.node.attributes;
  attributes["num_groups"].integers = {context.size("groups")};
  Term result =
      context.apply("GroupNormalization", {x, context.input(1), context.input(2)}, attributes);
  result = context.cast_like(context.flag("activation") ? context.op("silu", {result}) : result, x);
  return {has_channels_last ? permuted(writer, result, {0, 2, 3, 1}) : result};
}

}  // namespace

Rules fused_rules() {
  return {{"com.microsoft.BiasGelu", gelu_of_sum(false)},
          {"com.microsoft.EmbedLayerNormalization", embedding_and_norm},
          {"com.microsoft.FastGelu", gelu_of_sum(true)},
          {"com.microsoft.FusedConv", fused_convolution},
          {"com.microsoft.FusedGemm", fused_gemm},
          {"com.microsoft.FusedMatMul", fused_product},
          {"com.microsoft.GroupNorm", fused_group_norm},
          {"com.microsoft.QuickGelu", quick_gelu},
          {"com.microsoft.SkipLayerNormalization", norm_of_sum(true)},
          {"com.microsoft.SkipSimplifiedLayerNormalization", norm_of_sum(false)}};
}

}  // namespace tilesim::input::onnx
