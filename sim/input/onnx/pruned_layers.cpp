#include "sim/input/onnx/pruned_layers.hpp"

#include "models/compiler/ops/views.hpp"

namespace tilesim::input::onnx {
namespace {

/// The stored tensor behind a layer's weights, and whether the weights are its transpose. Views of
/// a trained parameter are not folded, so it looks through transposes, and reshapes that keep the
/// rows.
std::pair<Term, bool> behind_views(Term weights) {
  bool is_transposed = false;
  for (; !weights->inputs.empty(); weights = weights->inputs.front()) {
    const Value* viewed = weights->inputs.front();
    const auto* transpose =
        compiler::view_attributes<compiler::TransposeAttributes>(weights->operation);
    if (transpose != nullptr && weights->rank() == 2) {
      is_transposed = is_transposed != (transpose->permutation.front() != 0);
    } else if (weights->kind != "reshape" || viewed->rank() == 0 || weights->rank() == 0 ||
               viewed->shape().front() != weights->shape().front()) {
      break;
    }
  }
  return {weights, is_transposed};
}

}  // namespace

bool is_pruned(const NodeContext& context, Term weights) {
  const Value* source = behind_views(weights).first;
  const std::optional<Constant>& stored = source->stored();
  // A sparse layer trains its own copy, which would untie a parameter that others read too.
  if (context.sparse_below == 0 || !stored || (source->initial && !source->has_one_layer) ||
      !is_floating(weights->type.element) || stored->fill.value_or(0) != 0) {
    return false;
  }
  const Array values = stored->values();
  double nonzeros = 0;
  for (Count i = 0; i < values.size(); ++i) {
    nonzeros += values.get(i) != 0 ? 1 : 0;
  }
  return nonzeros < context.sparse_below * static_cast<double>(values.size());
}

Term sparse_layer(const NodeContext& context, Term x, Term weights, bool is_transposed) {
  Writer& writer = context.writer;
  const auto [stored, is_stored_transposed] = behind_views(weights);
  Literal::Entries keys{{"transposed", is_transposed != is_stored_transposed}};
  if (context.sparse_static) {
    keys.emplace_back("static", true);
  }
  Shape shape = x->shape();
  const Count batch = x->type.elements() / shape.back();
  Term rows = writer.reshape(x, {batch, shape.back()});
  shape.back() = weights->shape()[is_transposed ? 1 : 0];
  return writer.reshape(writer.add({.name = {},
                                    .type = {{batch, shape.back()}, x->type.element},
                                    .kind = "sparse_fc",
                                    .inputs = {rows},
                                    .keys = keys,
                                    .weights = stored,
                                    .model_type = x->model_type}),
                        shape);
}

}  // namespace tilesim::input::onnx
