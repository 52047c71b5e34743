// The gradients of a sparse layer's pass are its other passes, under the same plan. The weights'
// gradient is stored exactly as the weights are, so the update needs to know nothing of buckets.
#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/sparse_pass.hpp"

namespace tilesim::compiler {
namespace {

/// Adds another pass of the same layer as the forward op.
ValueId add_sparse_pass(GradientContext& context, sparse::Pass pass, std::vector<ValueId> inputs) {
  const auto& served = context.operation_as<SparsePass>();
  SparsePassAttributes attributes = served.attributes();
  attributes.pass = pass;
  const std::string_view part = sparse::pass_names.at(index(pass));
  for (ValueId& operand : inputs) {
    operand = Formula(context, part).cast(operand, attributes.common.layer.data);
  }
  const SharedOperation operation = make_operation(attributes, context.types_of(inputs));
  for (std::size_t own = served.values_input(); own < context.input_count(); ++own) {
    inputs.push_back(context.input(own));
  }
  return context.add_operation(part, operation, inputs).front();
}

}  // namespace

void sparse_gradients(GradientContext& context) {
  using enum sparse::Pass;
  const auto& op = context.operation_as<SparsePass>();
  if (op.attributes().common.layer.is_static) {
    throw InputError("a static sparse_fc has no gradient, since it has only the forward pass",
                     "leave out static or run.sparse_static, or freeze it and all before it");
  }
  if (op.pass() == GradWeights) {
    throw InputError("the grad_weights pass of sparse_fc has no gradient",
                     "keep it off the way to the loss, or write it as a matmul");
  }
  // The input gradient multiplies by the transposed weights, so there x and dy change places.
  const bool is_forward = op.pass() == Forward;
  const ValueId dy = context.gradient();
  give_if_needed(context, 0,
                 [&] { return add_sparse_pass(context, is_forward ? GradInput : Forward, {dy}); });
  give_if_needed(context, op.values_input(), [&] {
    const ValueId x = context.input(0);
    return add_sparse_pass(context, GradWeights,
                           is_forward ? std::vector{x, dy} : std::vector{dy, x});
  });
}

}  // namespace tilesim::compiler
