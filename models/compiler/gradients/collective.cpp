// The gradient of a collective is its adjoint collective. Each replica holds the gradient of its
// own share of the loss. So an element that several replicas read gets the sum of their gradients,
// and a term of a sum gets that sum's gradient.
#include "models/compiler/ops/collective.hpp"

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"

namespace tilesim::compiler {
namespace {

CollectiveKind adjoint_of(CollectiveKind kind) {
  using enum CollectiveKind;
  if (kind == AllReduce) {
    return AllReduce;
  }
  return kind == AllGather ? ReduceScatter : AllGather;
}

}  // namespace

void collective_gradients(GradientContext& context) {
  const CollectiveAttributes& forward = context.operation_as<Collective>().attributes();
  const Formula formula(context);
  const Shape shape = context.input_type(0).shape;
  ValueId dy = context.gradient();
  if (forward.unsharded_shape) {
    dy = formula.reshape(dy, {element_count(*forward.unsharded_shape)});
  }
  const CollectiveAttributes backward{adjoint_of(forward.kind), forward.replicas, forward.group,
                                      forward.method};
  ValueId dx = formula.add(backward, {dy});
  if (forward.kind == CollectiveKind::ReduceScatter) {
    // The last shards may end in padding, which is cut off.
    dx = formula.slice(dx, 0, {0, shape.empty() ? 1 : shape.front()});
  }
  context.give(0, formula.reshape(dx, shape));
}

}  // namespace tilesim::compiler
