#include "sim/input/onnx/attention.hpp"

#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {

Term split_heads(Writer& writer, Term term, Count heads) {
  if (term->rank() == 4) {
    return term;
  }
  require_valid(term->rank() == 3 && heads > 0,
                fmt::format("'{}' cannot be split into {} heads", term->name, heads));
  return permuted(writer, with_axes(writer, term, {2, 3}, {heads, -1}), {0, 2, 1, 3});
}

Term joined_heads(Writer& writer, Term term) {
  return joined_from(writer, permuted(writer, term, {0, 2, 1, 3}), 2);
}

Count cached_tokens(const Value* past) {
  return past == nullptr ? 0 : sizes_between(past, {token_axis, token_axis + 1}).front();
}

Term appended(Writer& writer, Term past, Term tokens) {
  return past == nullptr ? tokens : concatenated(writer, {past, tokens}, token_axis);
}

Term lies_before(Writer& writer, Count keys, Term ends) {
  return writer.op("less", {progression(writer, keys), ends});
}

void Attention::add_bias(Writer& writer, Term more) {
  if (more != nullptr) {
    bias = bias == nullptr ? more : writer.op("add", {bias, more});
  }
}

void Attention::add_mask(const NodeContext& context, Term is_seen, double fill) {
  add_bias(context.writer, context.op("where", {is_seen, context.scalar(0, queries),
                                                context.scalar(fill, queries)}));
}

void Attention::add_causal_mask(const NodeContext& context, Count past) {
  Writer& writer = context.writer;
  const Count count = keys->shape()[token_axis];
  if (past + 1 < count) {
    Term ends = progression(writer, queries->shape()[token_axis], past + 1);
    add_mask(context, lies_before(writer, count, along(writer, ends, 0, 2)));
  }
}

Attended attend(const NodeContext& context, const Attention& attention) {
  Writer& writer = context.writer;
  const Shape& shape = attention.queries->shape();
  const auto for_each_head = [&](Term shared) {
    const Count heads = shared->shape()[head_axis];
    require_valid(heads > 0 && shape[head_axis] % heads == 0,
                  "its heads cannot share the keys evenly");
    return repeated(writer, shared, head_axis, shape[head_axis] / heads);
  };
  const double stated = context.real("scale", 0);
  const double scale =
      stated != 0 ? stated : 1 / std::sqrt(static_cast<double>(shape[feature_axis]));
  Term scores = context.op(
      "matmul",
      {context.with_number("mul", attention.queries, scale), for_each_head(attention.keys)},
      {{"transpose_b", true}});
  Term capped = scores;
  if (const double cap = context.real("softcap", 0); cap > 0) {
    capped = context.with_number(
        "mul", context.op("tanh", {context.with_number("div", scores, cap)}), cap);
  }
  Term masked = attention.bias == nullptr ? capped : context.op("add", {capped, attention.bias});
  Term weights = context.op("softmax", {masked});
  return {{scores, capped, masked, weights},
          context.op("matmul", {weights, for_each_head(attention.values)})};
}

Term rotated(Writer& writer, Term heads, const Rotation& rotation) {
  const Count pairs = sizes_between(rotation.cosines, {2, 3}).front();
  Term turning = part_between(writer, heads, feature_axis, {0, 2 * pairs});
  Term paired = with_axes(writer, turning, {feature_axis, feature_axis + 1},
                          rotation.is_interleaved ? Shape{pairs, 2} : Shape{2, pairs});
  const Count member_axis = rotation.is_interleaved ? feature_axis + 1 : feature_axis;
  const auto times = [&](Count member, Term factors) {
    return writer.op("mul", {slice_at(writer, paired, member_axis, member),
                             with_axes(writer, factors, {head_axis, head_axis}, {1})});
  };
  Term first = writer.op("sub", {times(0, rotation.cosines), times(1, rotation.sines)});
  Term second = writer.op("add", {times(0, rotation.sines), times(1, rotation.cosines)});
  Term turned = joined_from(writer, stacked(writer, {first, second}, member_axis), feature_axis);
  Term rest = part_between(writer, heads, feature_axis, {2 * pairs, heads->shape()[feature_axis]});
  return concatenated(writer, {turned, rest}, feature_axis);
}

}  // namespace tilesim::input::onnx
