#pragma once

#include <cmath>

#include "sim/input/onnx/node_context.hpp"

/// The parts of attention that the standard operators share with onnxruntime's.
namespace tilesim::input::onnx {

// The axes of [batch, heads, tokens, width].
inline constexpr Count head_axis = 1;
inline constexpr Count token_axis = 2;
inline constexpr Count feature_axis = 3;

/// Reshapes [batch, tokens, heads * width] to [batch, heads, tokens, width]. A tensor that has four
/// axes already is returned as it is.
Term split_heads(Writer& writer, Term term, Count heads);

/// Reshapes [batch, heads, tokens, width] to [batch, tokens, heads * width].
Term joined_heads(Writer& writer, Term term);

/// The length of a cache of keys or values, or 0 if it is null.
Count cached_tokens(const Value* past);
/// A cache of keys or values with the new tokens appended. `past` may be null.
Term appended(Writer& writer, Term past, Term tokens);

/// A mask that is true where a key's position, along the last axis, is less than `ends`.
Term lies_before(Writer& writer, Count keys, Term ends);

/// The operands of attention, each [batch, heads, tokens, width]. Neighbouring query heads may
/// share one head of keys and values.
struct Attention {
  Term queries = nullptr;
  Term keys = nullptr;
  Term values = nullptr;
  Term bias = nullptr;  ///< What is added to the scores, if anything.

  void add_bias(Writer& writer, Term more);
  /// Adds `fill` to the scores where a condition is false.
  void add_mask(const NodeContext& context, Term is_seen, double fill = -HUGE_VAL);
  /// Hides future keys: query i sees only the keys up to `past` + i.
  void add_causal_mask(const NodeContext& context, Count past);
};

struct Attended {
  Terms stages;  ///< The scores once scaled, once capped, once masked, and after the softmax.
  Term result = nullptr;
};

/// Scaled dot-product attention, with the node's attributes `scale` and `softcap`.
Attended attend(const NodeContext& context, const Attention& attention);

/// The angles by which rotary positions turn pairs of features. Each is [batch or 1, tokens,
/// pairs].
struct Rotation {
  Term cosines = nullptr;
  Term sines = nullptr;
  /// Whether a pair is two neighbours, rather than one feature from each half.
  bool is_interleaved = false;
};

/// Applies rotary positions to the leading features of each head of [batch, heads, tokens, width].
Term rotated(Writer& writer, Term heads, const Rotation& rotation);

}  // namespace tilesim::input::onnx
