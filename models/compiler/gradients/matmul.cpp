// For y = a·b, the gradients are dy·bᵀ and aᵀ·dy. Each is a single product. If an operand was
// broadcast along a batch axis, that axis becomes part of the one that the product contracts.
#include "models/compiler/ops/matmul.hpp"

#include <algorithm>

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/broadcast.hpp"

namespace tilesim::compiler {
namespace {

/// A tensor seen as a batch of matrices, as they are stored.
struct MatrixBatch {
  Shape batch;
  Count rows = 1;
  Count columns = 1;
  bool transposed = false;

  Shape shape() const {
    Shape all = batch;
    all.insert(all.end(), {rows, columns});
    return all;
  }
};

/// The forward product's tensors, each with the same number of batch axes.
struct ProductMatrices {
  std::array<MatrixBatch, 2> operands;
  MatrixBatch result;
};

/// A tensor's shape as matrices. A vector is a row on the left, and a column on the right.
MatrixBatch as_matrices(const Shape& shape, bool transposed, bool on_left) {
  if (shape.size() == 1) {
    return on_left ? MatrixBatch{{}, 1, shape.front()} : MatrixBatch{{}, shape.front(), 1};
  }
  return {{shape.begin(), shape.end() - 2}, shape.end()[-2], shape.back(), transposed};
}

ProductMatrices matrices_of(const Matmul& op) {
  MatrixBatch a = as_matrices(op.input_types()[0].shape, op.attributes().transpose_a, true);
  MatrixBatch b = as_matrices(op.input_types()[1].shape, op.attributes().transpose_b, false);
  const MatrixBatch result{broadcast_with(a.batch, b.batch), a.transposed ? a.columns : a.rows,
                           b.transposed ? b.rows : b.columns};
  for (Shape* batch : {&a.batch, &b.batch}) {
    batch->insert(batch->begin(), result.batch.size() - batch->size(), 1);
  }
  return {{a, b}, result};
}

/// An operand of a gradient's product.
struct GradientFactor {
  ValueId value{};
  bool contracts_columns = false;  ///< Otherwise the product contracts its rows.
};

/// Views a factor so that the batch axes in `summed` are part of its contracted axis.
GradientFactor with_summed_axes(const Formula& formula, GradientFactor factor,
                                const MatrixBatch& matrices, const std::vector<Count>& summed) {
  const auto rank = std::ssize(matrices.batch);
  const Shape stored = matrices.shape();
  std::vector<Count> order;
  Shape shape;
  for (Count axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(summed, axis) == 0) {
      order.push_back(axis);
      shape.push_back(stored[axis]);
    }
  }
  const Count contracted = factor.contracts_columns ? rank + 1 : rank;
  const Count free = factor.contracts_columns ? rank : rank + 1;
  order.insert(order.end(), summed.begin(), summed.end());
  order.insert(order.end(), {contracted, free});
  shape.insert(shape.end(),
               {element_count(stored) / element_count(shape) / stored[free], stored[free]});
  const ValueId ordered = formula.transpose(formula.reshape(factor.value, stored), order);
  return {formula.reshape(ordered, shape), false};
}

/// The batch axes along which an operand was broadcast.
std::vector<Count> broadcast_axes_of(const MatrixBatch& operand, const MatrixBatch& result) {
  std::vector<Count> axes;
  for (Count axis = 0; axis < std::ssize(result.batch); ++axis) {
    if (operand.batch[axis] != result.batch[axis]) {
      axes.push_back(axis);
    }
  }
  return axes;
}

/// Adds the product for one gradient. It takes the forward product's options, except for a pinned
/// partition or rank, which were chosen for another shape.
ValueId gradient_product(const Formula& formula, const Matmul& forward, GradientFactor left,
                         GradientFactor right) {
  MatmulAttributes attributes{.transpose_a = !left.contracts_columns,
                              .transpose_b = right.contracts_columns,
                              .partials = forward.attributes().partials,
                              .search = forward.attributes().search};
  attributes.search.partition.reset();
  attributes.search.rank = 0;
  return formula.add(attributes, {left.value, right.value});
}

ValueId operand_gradient(GradientContext& context, std::size_t input) {
  const auto& op = context.operation_as<Matmul>();
  const Formula formula(context, input == 0 ? "grad_a" : "grad_b");
  const ProductMatrices matrices = matrices_of(op);
  const MatrixBatch& own = matrices.operands.at(input);
  const MatrixBatch& other = matrices.operands.at(1 - input);
  const std::vector<Count> summed = broadcast_axes_of(own, matrices.result);

  const auto factor = [&](ValueId value, const MatrixBatch& stored, bool contracts_columns) {
    // Gradients would underflow in fp8, so they use half unless the forward product used float.
    if (op.input_type() != ElementType::Float) {
      value = formula.cast(value, ElementType::Half);
    }
    if (!summed.empty()) {
      return with_summed_axes(formula, {value, contracts_columns}, stored, summed);
    }
    const bool has_vectors = std::ranges::any_of(
        op.input_types(), [](const TensorType& type) { return type.shape.size() == 1; });
    return GradientFactor{has_vectors ? formula.reshape(value, stored.shape()) : value,
                          contracts_columns};
  };
  // The gradient of `a` contracts the result's columns, and the gradient of `b` its rows.
  const bool of_a = input == 0;
  const GradientFactor dy = factor(context.gradient(), matrices.result, of_a);
  const GradientFactor kept = factor(context.input(1 - input), other, of_a != other.transposed);
  const ValueId product = of_a != own.transposed ? gradient_product(formula, op, dy, kept)
                                                 : gradient_product(formula, op, kept, dy);
  context.mark_operand_gradient(input, product);
  return formula.reshape(product, context.input_type(input).shape);
}

}  // namespace

void matmul_gradients(GradientContext& context) {
  for (const std::size_t input : {0U, 1U}) {
    give_if_needed(context, input, [&] { return operand_gradient(context, input); });
  }
}

}  // namespace tilesim::compiler
