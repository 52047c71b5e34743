// The standard operators for attention and rotary positions.
#include <cmath>

#include "sim/input/onnx/attention.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// Adds the node's `attn_mask`. If it is shorter than the keys, those past its end are hidden.
void add_given_mask(const NodeContext& context, Attention& attention, Term mask) {
  const Count last = NodeContext::axis_within(-1, mask->rank());
  const Count missing = attention.keys->shape()[token_axis] - mask->shape().back();
  const Margins margins{0, mask->shape().back() == 1 ? 0 : std::max<Count>(missing, 0)};
  if (mask->type.element == ElementType::Bool) {
    attention.add_mask(context, padded(context.writer, mask, last, margins));
  } else {
    Term bias = context.cast_like(mask, context.input(0));
    attention.add_bias(context.writer, padded(context.writer, bias, last, margins,
                                              context.scalar(-HUGE_VAL, bias)));
  }
}

/// Gives zeros for each query whose keys are all masked, where the softmax would give NaN.
Term zeros_where_all_masked(const NodeContext& context, Term term, Term bias) {
  Term best = reduced(context.writer, bias, "max", {bias->rank() - 1}, true);
  return context.op("where",
                    {context.with_number("equal", best, -HUGE_VAL), context.scalar(0, term), term});
}

Terms standard_attention(const NodeContext& context) {
  enum Input : std::uint8_t { Queries, Keys, Values, Mask, PastKeys, PastValues, Lengths, End };
  context.allow_only({"is_causal", "kv_num_heads", "q_num_heads", "qk_matmul_output_mode", "scale",
                      "softcap", "softmax_precision"});
  context.allow_inputs_before(End);
  Writer& writer = context.writer;
  const auto with_cache = [&](Input given, Input past) {
    return appended(writer, context.optional_input(past),
                    split_heads(writer, context.input(given), context.integer("kv_num_heads", 0)));
  };
  Attention attention{
      split_heads(writer, context.input(Queries), context.integer("q_num_heads", 0)),
      with_cache(Keys, PastKeys), with_cache(Values, PastValues)};
  Term mask = context.optional_input(Mask);
  if (mask != nullptr) {
    add_given_mask(context, attention, mask);
  }
  if (Term lengths = context.optional_input(Lengths)) {
    refuse_if(context.flag("is_causal"), "is_causal together with nonpad_kv_seqlen");
    attention.add_mask(context, lies_before(writer, attention.keys->shape()[token_axis],
                                            along(writer, lengths, 0, 4)));
  }
  if (context.flag("is_causal")) {
    const Value* past = context.optional_input(PastKeys);
    attention.add_causal_mask(context, cached_tokens(past));
  }
  auto [stages, result] = attend(context, attention);
  if (mask != nullptr) {
    stages.back() = zeros_where_all_masked(context, stages.back(), attention.bias);
    result = zeros_where_all_masked(context, result, attention.bias);
  }
  const Count stage = context.integer("qk_matmul_output_mode", 0);
  require_valid(stage >= 0 && stage < std::ssize(stages), "its qk_matmul_output_mode is unknown");
  return {context.input(Queries)->rank() == 3 ? joined_heads(writer, result) : result,
          attention.keys, attention.values, stages[stage]};
}

Terms standard_rotary(const NodeContext& context) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  Term heads = split_heads(writer, x, context.integer("num_heads", 0));
  const Count stated = context.integer("rotary_embedding_dim", 0);
  const Count pairs = (stated == 0 ? heads->shape().back() : stated) / 2;
  const auto by_token = [&](Term table) {
    Term positions = context.optional_input(3);
    return part_between(writer,
                        positions == nullptr ? table : context.apply("Gather", {table, positions}),
                        2, {0, pairs});
  };
  Term result = rotated(
      writer, heads,
      {by_token(context.input(1)), by_token(context.input(2)), context.flag("interleaved")});
  return {x->rank() == 3 ? joined_heads(writer, result) : result};
}

}  // namespace

Rules attention_rules() {
  return {{"Attention", standard_attention}, {"RotaryEmbedding", standard_rotary}};
}

}  // namespace tilesim::input::onnx
