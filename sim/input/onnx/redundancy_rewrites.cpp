// Removes redundant ops: chains of casts, reshapes or transposes, and a negation before a `where`.
#include <algorithm>

#include "models/compiler/ops/views.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

Replacement as_reshape(Terms absorbed, Term source, const Shape& shape) {
  return {std::move(absorbed), "reshape", {source}, {{"shape", shape}}};
}

/// Whether a cast is known to keep every value.
bool is_lossless(ElementType from, ElementType to) {
  if (is_integer(from) && is_integer(to)) {
    return range_of(to).contains(range_of(from).lowest) &&
           range_of(to).contains(range_of(from).highest);
  }
  return from == ElementType::Bool || (is_floating(from) && to == ElementType::Float);
}

/// A transpose's order of axes, or null for any other op.
const std::vector<Count>* permutation_of(const Value* term) {
  const auto* transpose = compiler::view_attributes<compiler::TransposeAttributes>(term->operation);
  return transpose != nullptr ? &transpose->permutation : nullptr;
}

}  // namespace

std::optional<Replacement> join_casts(const RewriteContext& /*context*/, Term op) {
  if (op->kind != "cast" || op->inputs.front()->kind != "cast") {
    return std::nullopt;
  }
  Term first = op->inputs.front();
  Term source = first->inputs.front();
  if (!is_lossless(source->type.element, first->type.element)) {
    return std::nullopt;
  }
  return source->type == op->type ? as_reshape({first}, source, op->shape())
                                  : Replacement{{first}, "cast", {source}, op->keys};
}

std::optional<Replacement> join_reshapes(const RewriteContext& /*context*/, Term op) {
  if (op->kind != "reshape" || op->inputs.front()->kind != "reshape") {
    return std::nullopt;
  }
  return as_reshape(op->inputs, op->inputs.front()->inputs.front(), op->shape());
}

std::optional<Replacement> join_transposes(const RewriteContext& /*context*/, Term op) {
  if (permutation_of(op) == nullptr) {
    return std::nullopt;
  }
  std::vector<Count> order = *permutation_of(op);
  Term source = op->inputs.front();
  Terms absorbed;
  if (const std::vector<Count>* first = permutation_of(source)) {
    std::ranges::transform(order, order.begin(), [&](Count axis) { return (*first)[axis]; });
    absorbed = {source};
    source = source->inputs.front();
  }
  if (std::ranges::is_sorted(order)) {
    return as_reshape(absorbed, source, op->shape());
  }
  return absorbed.empty()
             ? std::nullopt
             : std::optional(Replacement{absorbed, "transpose", {source}, {{"perm", order}}});
}

/// Turns where(not c, a, b) into where(c, b, a). A negation is written as a comparison with false.
std::optional<Replacement> drop_negation(const RewriteContext& /*context*/, Term op) {
  if (op->kind != "where" || op->inputs.front()->kind != "equal") {
    return std::nullopt;
  }
  Term negation = op->inputs.front();
  for (std::size_t i = 0; i < negation->inputs.size(); ++i) {
    const std::optional<Constant>& constant = negation->inputs[i]->constant;
    Term condition = negation->inputs[1 - i];
    if (constant && constant->fill == 0 && condition->type == negation->type) {
      return Replacement{{negation}, "where", {condition, op->inputs[2], op->inputs[1]}};
    }
  }
  return std::nullopt;
}

}  // namespace tilesim::input::onnx
