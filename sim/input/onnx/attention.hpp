#pragma once

#include <cmath>

#include "sim/input/onnx/node_context.hpp"

/// The parts of attention that the standard operators share with onnxruntime's.
namespace tilesim::input::onnx {

/// From [batch, tokens, heads * width] to [batch, heads, tokens, width]. A tensor that has four
/// axes stays as it is.
Term split_heads(Writer& writer, Term term, Count heads);

/// The reverse.
Term joined_heads(Writer& writer, Term term);

/// A cache, which may be null, with the new tokens behind it.
Term appended(Writer& writer, Term past, Term tokens);

/// Whether each of so many keys, on the last axis, lies before the end that a query has.
Term lies_before(Writer& writer, Count keys, Term ends);

/// Each tensor is [batch, heads, tokens, width]. Neighbouring heads of the queries may share one of
/// the keys and values.
struct Attention {
  Term queries = nullptr;
  Term keys = nullptr;
  Term values = nullptr;
  Term bias = nullptr;  ///< What is added to the scores, if anything.

  void add_bias(Writer& writer, Term more);
  /// Adds `fill` to the scores where a condition is false.
  void add_mask(const NodeContext& context, Term is_seen, double fill = -HUGE_VAL);
  /// Hides from each query the keys that follow its own, which lies `past` keys further on.
  void add_causal_mask(const NodeContext& context, Count past);
};

struct Attended {
  Terms stages;  ///< The scores once scaled, once capped, once masked, and after the softmax.
  Term result = nullptr;
};

/// The node's attributes `scale` and `softcap` apply.
Attended attend(const NodeContext& context, const Attention& attention);

/// The angles by which rotary positions turn pairs of features. Each is [batch or 1, tokens,
/// pairs].
struct Rotation {
  Term cosines = nullptr;
  Term sines = nullptr;
  bool is_interleaved = false;  ///< A pair is two neighbours, and not one from each half.
};

/// Turns the first features of each head of [batch, heads, tokens, width].
Term rotated(Writer& writer, Term heads, const Rotation& rotation);

}  // namespace tilesim::input::onnx
