#include "models/compiler/gradients/rules.hpp"

#include <map>
#include <typeindex>

#include <fmt/core.h>

#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/dropout.hpp"
#include "models/compiler/ops/gather.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/normalise.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/ops/top_k.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/window_gradient.hpp"

namespace tilesim::compiler {

void refuse_gradient(const Operation& operation) {
  throw InputError(fmt::format("{} has no gradient", operation.name()),
                   "freeze the weights before it, or keep it off the way to the loss");
}

void add_gradients(GradientContext& context) {
  static const std::map<std::type_index, GradientRule*> rules{
      {typeid(Collective), collective_gradients},
      {typeid(CrossEntropy), cross_entropy_gradients},
      {typeid(Dropout), dropout_gradients},
      {typeid(Gather), gather_gradients},
      {typeid(Lookup), lookup_gradients},
      {typeid(Matmul), matmul_gradients},
      {typeid(Norm), norm_gradients},
      {typeid(Pointwise), pointwise_gradients},
      {typeid(Reduce), reduce_gradients},
      {typeid(Scatter), scatter_gradients},
      {typeid(Softmax), softmax_gradients},
      {typeid(SparsePass), sparse_gradients},
      {typeid(TopK), top_k_gradients},
      {typeid(View), view_gradients},
      {typeid(Window), window_gradients},
      {typeid(WindowGradient), window_gradient_gradients},
  };
  const Operation& operation = context.operation();
  const auto rule = rules.find(typeid(operation));
  if (rule == rules.end()) {
    refuse_gradient(operation);
  }
  rule->second(context);
}

}  // namespace tilesim::compiler
