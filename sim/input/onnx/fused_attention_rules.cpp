// onnxruntime's operators for attention and rotary positions.
#include "sim/input/onnx/attention.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// Cuts the last axis into parts of these sizes.
Terms cut_into(Writer& writer, Term term, const std::vector<Count>& sizes) {
  Terms parts;
  Count start = 0;
  for (const Count size : sizes) {
    parts.push_back(part_between(writer, term, term->rank() - 1, {start, start + size}));
    start += size;
  }
  return parts;
}

Count width_of(const Value* term) {
  return sizes_between(term, {term->rank() - 1, term->rank()}).front();
}

/// Adds a padding mask, which is a length for each sequence, or a 0 or 1 for each key, or for each
/// query and key.
void add_padding_mask(const NodeContext& context, Attention& attention, Term mask) {
  constexpr double usual_fill = -10'000;
  Writer& writer = context.writer;
  const Count batch = attention.queries->shape().front();
  const Count keys = attention.keys->shape()[token_axis];
  const bool has_lengths = mask->shape() == Shape{batch};
  refuse_if(!has_lengths && mask->rank() != 2 && mask->rank() != 3,
            fmt::format("a mask of shape {}", bracketed(mask->shape())));
  Term is_seen = has_lengths ? lies_before(writer, keys, along(writer, mask, 0, 2))
                             : context.op("less", {context.scalar(0, mask), mask});
  attention.add_mask(context, with_axes(writer, is_seen, {1, 1}, Shape(4 - is_seen->rank(), 1)),
                     context.real("mask_filter_value", usual_fill));
}

Term masked_attention(const NodeContext& context, Attention attention, Term mask) {
  if (mask != nullptr) {
    add_padding_mask(context, attention, mask);
  }
  if (context.flag("unidirectional")) {
    attention.add_causal_mask(context, std::max<Count>(attention.keys->shape()[token_axis] -
                                                           attention.queries->shape()[token_axis],
                                                       0));
  }
  return joined_heads(context.writer, attend(context, attention).result);
}

/// com.microsoft.Attention, which projects its own queries, keys and values, and keeps both caches
/// in one tensor.
Terms projecting_attention(const NodeContext& context) {
  enum Input : std::uint8_t { Tokens, Weights, Bias, Mask, Past, ScoreBias, End };
  context.allow_only({"do_rotary", "mask_filter_value", "num_heads", "past_present_share_buffer",
                      "qkv_hidden_sizes", "scale", "unidirectional"});
  context.allow_inputs_before(End);
  refuse_if(context.flag("do_rotary") || context.flag("past_present_share_buffer"),
            "do_rotary or past_present_share_buffer");
  Writer& writer = context.writer;
  Term all = context.apply(
      "Gemm", {context.input(Tokens), context.input(Weights), context.optional_input(Bias)});
  Terms parts = cut_into(writer, all,
                         context.integers("qkv_hidden_sizes", std::vector(3, width_of(all) / 3)));
  require_valid(parts.size() == 3, "it does not have three qkv_hidden_sizes");
  for (Term& part : parts) {
    part = split_heads(writer, part, context.size("num_heads"));
  }
  Attention attention{parts[0], parts[1], parts[2], context.optional_input(ScoreBias)};
  if (Term past = context.optional_input(Past); past != nullptr && past->type.elements() > 0) {
    attention.keys = appended(writer, slice_at(writer, past, 0, 0), attention.keys);
    attention.values = appended(writer, slice_at(writer, past, 0, 1), attention.values);
  }
  Term result = masked_attention(context, attention, context.optional_input(Mask));
  const bool can_stack = attention.keys->shape() == attention.values->shape();
  return {result, can_stack ? stacked(writer, {attention.keys, attention.values}, 0) : nullptr};
}

Terms multi_head_attention(const NodeContext& context) {
  enum Input : std::uint8_t {
    Queries,
    Keys,
    Values,
    Bias,
    Mask,
    ScoreBias,
    PastKeys,
    PastValues,
    End
  };
  context.allow_only({"mask_filter_value", "num_heads", "scale", "unidirectional"});
  context.allow_inputs_before(End);
  refuse_if(context.optional_input(Values) == nullptr, "packing the keys with the values");
  Writer& writer = context.writer;
  Terms parts{context.input(Queries), context.input(Keys), context.input(Values)};
  Count start = 0;
  for (Term& part : parts) {
    // Keys and values that come split into heads have their bias already.
    if (Term bias = context.optional_input(Bias); bias != nullptr && part->rank() == 3) {
      part =
          context.op("add", {part, part_between(writer, bias, 0, {start, start + width_of(part)})});
      start += width_of(part);
    }
    part = split_heads(writer, part, context.size("num_heads"));
  }
  const Attention attention{parts[Queries],
                            appended(writer, context.optional_input(PastKeys), parts[Keys]),
                            appended(writer, context.optional_input(PastValues), parts[Values]),
                            context.optional_input(ScoreBias)};
  return {masked_attention(context, attention, context.optional_input(Mask)), attention.keys,
          attention.values};
}

/// Positions [batch, tokens] that count on from each sequence's start.
Term positions_from(Writer& writer, Term starts, Count tokens) {
  return writer.op("add", {along(writer, starts, 0, 2), progression(writer, tokens)});
}

/// The rotation at some positions. The node's tables of cosines and sines are its inputs
/// `first_table` and the next.
Rotation rotation_at(const NodeContext& context, Term positions, std::size_t first_table,
                     bool is_interleaved) {
  return {context.apply("Gather", {context.input(first_table), positions}),
          context.apply("Gather", {context.input(first_table + 1), positions}), is_interleaved};
}

Terms fused_rotary(const NodeContext& context) {
  constexpr std::size_t cosines = 2;
  context.allow_only({"interleaved", "num_heads", "rotary_embedding_dim", "scale"});
  refuse_if(context.real("scale", 1) != 1, "its scale");
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Count turned = std::max<Count>(2 * width_of(context.input(cosines)), 1);
  Term heads = split_heads(
      writer, x, context.flag("num_heads") ? context.size("num_heads") : width_of(x) / turned);
  Term given = context.input(1);
  Term positions =
      given->rank() < 2 ? positions_from(writer, given, heads->shape()[token_axis]) : given;
  Term result =
      rotated(writer, heads, rotation_at(context, positions, cosines, context.flag("interleaved")));
  return {x->rank() == 3 ? joined_heads(writer, result) : result};
}

/// A cache of some length, with each sequence's new tokens written at their positions.
Term written_into(const NodeContext& context, Term past, Term tokens, Term positions,
                  Count length) {
  Writer& writer = context.writer;
  if (past == nullptr || past->type.elements() == 0) {
    return padded(writer, tokens, token_axis, {0, length - tokens->shape()[token_axis]});
  }
  const auto as_rows = [&](Term term) {
    const Shape& shape = term->shape();
    return with_axes(writer, permuted(writer, term, {1, 0, 2, 3}), {1, 3}, {shape[0] * shape[2]});
  };
  const Count batch = tokens->shape().front();
  Term rows =
      context.op("add", {positions, along(writer, progression(writer, batch, 0, length), 0, 2)});
  Term cache = padded(writer, past, token_axis, {0, length - past->shape()[token_axis]});
  cache = context.op("scatter", {as_rows(cache), joined_from(writer, rows, 0), as_rows(tokens)},
                     {{"axis", 1}});
  return permuted(writer, with_axes(writer, cache, {1, 2}, {batch, length}), {1, 0, 2, 3});
}

/// The queries, keys and values, which may come packed in the first input.
Attention grouped_heads(const NodeContext& context) {
  Writer& writer = context.writer;
  const Count heads = context.size("num_heads");
  const Count shared = context.size("kv_num_heads");
  const Count width = width_of(context.input(0)) / (heads + 2 * shared);
  const Terms parts =
      context.optional_input(1) != nullptr
          ? Terms{context.input(0), context.input(1), context.input(2)}
          : cut_into(writer, context.input(0), {heads * width, shared * width, shared * width});
  return {split_heads(writer, parts[0], heads), split_heads(writer, parts[1], shared),
          split_heads(writer, parts[2], shared)};
}

/// GroupQueryAttention. The sequences may differ in length, so their positions are computed on the
/// tiles.
Terms grouped_query_attention(const NodeContext& context) {
  enum Input : std::uint8_t {
    PastKeys = 3,
    PastValues,
    LastPositions,
    TotalLength,
    Cosines,
    Sines,
    End
  };
  context.allow_only({"do_rotary", "kv_num_heads", "local_window_size", "num_heads",
                      "rotary_interleaved", "scale", "softcap"});
  context.allow_inputs_before(End);
  Writer& writer = context.writer;
  Attention attention = grouped_heads(context);
  const Count tokens = attention.queries->shape()[token_axis];
  const Count total = context.number(TotalLength);
  Term past = context.optional_input(PastKeys);
  const Count room = cached_tokens(past);
  require_valid(total >= tokens && total <= room + tokens,
                "its total length does not suit its tokens and its cache");
  Term starts =
      context.with_number("sub", context.input(LastPositions), static_cast<double>(tokens - 1));
  starts = total == tokens ? writer.filled(starts->type, 0) : context.op("relu", {starts});
  Term positions = positions_from(writer, starts, tokens);
  if (context.flag("do_rotary")) {
    const Rotation rotation =
        rotation_at(context, positions, Cosines, context.flag("rotary_interleaved"));
    attention.queries = rotated(writer, attention.queries, rotation);
    attention.keys = rotated(writer, attention.keys, rotation);
  }
  const Count length = std::max(total, room);
  attention.keys = written_into(context, past, attention.keys, positions, length);
  attention.values = written_into(context, context.optional_input(PastValues), attention.values,
                                  positions, length);
  Term ends = writer.reshape(context.with_number("add", positions, 1), {-1, 1, tokens, 1});
  attention.add_mask(context, lies_before(writer, length, ends));
  const Count window = context.integer("local_window_size", -1);
  // Releases of onnxruntime differ on whether a window counts the query's own key.
  refuse_if(window >= 0 && window < total, "a local window that is shorter than the sequence");
  return {joined_heads(writer, attend(context, attention).result), attention.keys,
          attention.values};
}

}  // namespace

Rules fused_attention_rules() {
  return {{"com.microsoft.Attention", projecting_attention},
          {"com.microsoft.GroupQueryAttention", grouped_query_attention},
          {"com.microsoft.MultiHeadAttention", multi_head_attention},
          {"com.microsoft.RotaryEmbedding", fused_rotary}};
}

}  // namespace tilesim::input::onnx
