#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "models/compiler/ops/with_casts.hpp"
#include "sim/input/onnx/writer.hpp"

/// Exporters spell out what the vendor's stack runs as one op. These rules turn the translated ops
/// into those that PopRT leaves.
///
/// A constant's values are looked up by its name in a translation without `dtype`. So a rule that
/// needs a new one, other than a single number, must make it before it looks at any type.
namespace tilesim::input::onnx {

/// An op that replaces another, and keeps that one's name and type.
struct Replacement {
  Terms absorbed;  ///< Earlier ops that it replaces too. Nothing else may read them.
  std::string_view kind;
  Terms inputs;
  Literal::Entries keys{};
};

/// What a rule may know of the graph, beyond the op that it is given and those behind it.
struct RewriteContext {
  Writer& writer;
  std::map<Term, Count> uses{};  ///< How often each value is read by needed ops, or as an output.
  /// The values that lead to a comparison or a cast to an integer, where a change in the last bit
  /// could change the result.
  std::set<const Value*> needs_exact{};
  /// The axis of the softmax, for each value that only a softmax reads.
  std::map<const Value*, Count> softmax_axes{};
};

using RewriteRule = std::optional<Replacement>(const RewriteContext& context, Term op);

// In redundancy_rewrites.cpp.
RewriteRule join_casts;
RewriteRule join_reshapes;
RewriteRule join_transposes;
RewriteRule drop_negation;
// In norm_rewrites.cpp.
RewriteRule find_norm;
RewriteRule absorb_scale_or_bias;
// In gelu_rewrites.cpp.
RewriteRule find_gelu;
RewriteRule find_silu;
// In pad_rewrites.cpp.
RewriteRule absorb_pads;
// In attention_rewrites.cpp.
RewriteRule multiply_by_inverse;
RewriteRule add_mask;
RewriteRule scale_queries;
RewriteRule scale_queries_for_keys;
// In projection_rewrites.cpp. It joins several ops, so it first surveys all the values.
std::function<RewriteRule> projection_merger(const Terms& terms);

/// Applies each rule in turn to all that the outputs need.
void rewrite(Writer& writer, const Terms& outputs);

/// The value of a floating constant whose elements are known to be all the same.
std::optional<double> number_in(const Value* term);

/// The operation that gives a term, if it is of this class, and otherwise null.
template <class Operation>
const Operation* operation_of(const Value* term) {
  return term->operation
             ? dynamic_cast<const Operation*>(&compiler::without_casts(*term->operation))
             : nullptr;
}

}  // namespace tilesim::input::onnx
