#include "models/compiler/ops/matmul_shapes.hpp"

#include <Eigen/Core>
#include <fmt/core.h>

#include "models/compiler/ops/broadcast.hpp"
#include "models/core/wording.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

Shape batch_of(const Shape& shape) {
  return {shape.begin(), shape.end() - std::min<Count>(std::ssize(shape), 2)};
}

/// An operand's rows and columns, after any transposition. A vector is a row on the left, and a
/// column on the right.
std::pair<Count, Count> matrix_of(const MatmulShapes::Operand& operand, bool on_left) {
  const Count last = operand.shape.back();
  if (operand.shape.size() == 1) {
    return on_left ? std::pair(Count{1}, last) : std::pair(last, Count{1});
  }
  const Count before = operand.shape[operand.shape.size() - 2];
  return operand.transposed ? std::pair(last, before) : std::pair(before, last);
}

[[noreturn]] void refuse_shapes(const MatmulShapes::Operand& a, const MatmulShapes::Operand& b,
                                const std::string& reason, const std::string& remedy) {
  const auto text = [](const MatmulShapes::Operand& operand) {
    return bracketed(operand.shape) + (operand.transposed ? " transposed" : "");
  };
  throw InputError(fmt::format("{} cannot be multiplied by {}: {}", text(a), text(b), reason),
                   remedy);
}

Eigen::MatrixXd matrix_at(const Array& array, Count position, const MatmulShapes::Operand& operand,
                          bool on_left) {
  const auto [rows, columns] = matrix_of(operand, on_left);
  const Count start = position * rows * columns;
  Eigen::MatrixXd matrix(rows, columns);
  for (Count column = 0; column < columns; ++column) {
    for (Count row = 0; row < rows; ++row) {
      matrix(row, column) =
          array.get(start + (operand.transposed ? column * rows + row : row * columns + column));
    }
  }
  return matrix;
}

}  // namespace

MatmulShapes::MatmulShapes(Operand a, Operand b) : m_a(std::move(a)), m_b(std::move(b)) {
  if (m_a.shape.empty() || m_b.shape.empty()) {
    refuse_shapes(m_a, m_b, "one is a scalar", "use op: mul");
  }
  if (element_count(m_a.shape) == 0 || element_count(m_b.shape) == 0) {
    refuse_shapes(m_a, m_b, "one is empty", "give each axis a size of 1 or more");
  }
  const auto [rows, depth] = matrix_of(m_a, true);
  const auto [other_depth, columns] = matrix_of(m_b, false);
  if (depth != other_depth) {
    refuse_shapes(m_a, m_b, fmt::format("the inner sizes are {} and {}", depth, other_depth),
                  "make them equal, or check transpose_a and transpose_b");
  }
  const std::optional<Shape> batch = broadcast_shape(batch_of(m_a.shape), batch_of(m_b.shape));
  if (!batch) {
    refuse_shapes(m_a, m_b, "the batch axes do not broadcast",
                  "make each pair of sizes before the last two axes equal, or one of them 1");
  }

  const std::vector<Count> in_a = broadcast_strides(batch_of(m_a.shape), batch->size());
  const std::vector<Count> in_b = broadcast_strides(batch_of(m_b.shape), batch->size());
  for (Count axis = 0; axis < std::ssize(*batch); ++axis) {
    if (in_a[axis] == 0) {
      m_b_axes.push_back(axis);
    } else if (in_b[axis] == 0) {
      m_a_axes.push_back(axis);
    } else {
      m_group_axes.push_back(axis);
    }
  }
  m_a_axes.push_back(std::ssize(*batch));
  m_b_axes.push_back(std::ssize(*batch) + 1);
  m_full = m_result = *batch;
  m_full.insert(m_full.end(), {rows, columns, depth});
  if (m_a.shape.size() > 1) {
    m_result.push_back(rows);
  }
  if (m_b.shape.size() > 1) {
    m_result.push_back(columns);
  }
}

Count MatmulShapes::product_of(const Axes& axes) const {
  Count product = 1;
  for (const Count axis : axes) {
    product = checked_product(product, m_full[axis]);
  }
  return product;
}

MatmulShapes::Axes MatmulShapes::axes_of(const Operand& operand, bool on_left) const {
  const Count k_axis = std::ssize(m_full) - 1;
  const Count m_axis = k_axis - 2;
  if (operand.shape.size() == 1) {
    return {k_axis};
  }
  Axes axes;
  const Shape batch = batch_of(operand.shape);
  for (Count i = 0; i < std::ssize(batch); ++i) {
    const Count axis = m_axis - std::ssize(batch) + i;
    axes.push_back(batch[i] == m_full[axis] ? axis : -1);
  }
  axes.insert(axes.end(), {on_left ? m_axis : k_axis, on_left ? k_axis : m_axis + 1});
  if (operand.transposed) {
    std::swap(axes.end()[-1], axes.end()[-2]);
  }
  return axes;
}

std::optional<Slicing> MatmulShapes::slicing(std::size_t input, Count axis) const {
  const std::array operands{axes_of(m_a, true), axes_of(m_b, false)};
  const Count cut = operands.at(input)[axis];
  if (cut < 0) {
    return std::nullopt;
  }
  Slicing slicing{{}, {std::nullopt}};
  for (const Axes& axes : operands) {
    const auto own = std::ranges::find(axes, cut);
    slicing.input_axes.push_back(own == axes.end() ? std::nullopt
                                                   : std::optional(own - axes.begin()));
  }
  // The result has all the axes before k, except that it has no m if `a` is a vector.
  if (cut < std::ssize(m_full) - 1) {
    slicing.result_axes.front() = std::min(cut, std::ssize(m_result) - 1);
  }
  return slicing;
}

Layout MatmulShapes::unfolded(Layout folded, const Axes& second, const Axes& third,
                              std::array<Count, 2> matrix, const Shape& shape) const {
  Axes held = m_group_axes;
  held.insert(held.end(), second.begin(), second.end());
  held.insert(held.end(), third.begin(), third.end());
  Shape sizes;
  std::vector<Count> order;
  for (const Count axis : held) {
    order.push_back(std::ssize(sizes));
    sizes.push_back(m_full[axis]);
  }
  std::ranges::sort(order, {}, [&](Count position) {
    return std::tuple(held[position] == matrix[1], held[position] == matrix[0], held[position]);
  });
  return reshaped(transposed(reshaped(std::move(folded), sizes), order), shape);
}

Layout MatmulShapes::layout_of_a(Layout folded) const {
  const Count m = m_a_axes.back();
  const Count k = std::ssize(m_full) - 1;
  return unfolded(std::move(folded), m_a_axes, {k},
                  m_a.transposed ? std::array{k, m} : std::array{m, k}, m_a.shape);
}

Layout MatmulShapes::layout_of_b(Layout folded) const {
  const Count n = m_b_axes.back();
  const Count k = std::ssize(m_full) - 1;
  return unfolded(std::move(folded), m_b_axes, {k},
                  m_b.transposed ? std::array{n, k} : std::array{k, n}, m_b.shape);
}

Layout MatmulShapes::layout_of_result(Layout folded) const {
  return unfolded(std::move(folded), m_a_axes, m_b_axes, {m_a_axes.back(), m_b_axes.back()},
                  m_result);
}

Array MatmulShapes::multiply(const Array& a, const Array& b, ElementType type) const {
  const Shape batch(m_full.begin(), m_full.begin() + m_a_axes.back());
  std::vector<Count> in_b;
  for_each_position(batch, broadcast_strides(batch_of(m_b.shape), batch.size()),
                    [&](Count position) { in_b.push_back(position); });
  Array result({m_result, type});
  auto next_b = in_b.begin();
  Count next = 0;
  for_each_position(batch, broadcast_strides(batch_of(m_a.shape), batch.size()), [&](Count in_a) {
    const Eigen::MatrixXd product =
        matrix_at(a, in_a, m_a, true) * matrix_at(b, *next_b++, m_b, false);
    for (const double value : product.reshaped<Eigen::RowMajor>()) {
      result.set(next++, value);
    }
  });
  return result;
}

}  // namespace tilesim::compiler
