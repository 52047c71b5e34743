#pragma once

#include "models/compiler/ops/reference.hpp"
#include "models/tensor/layout.hpp"

namespace tilesim::compiler {

/// NumPy's matmul, seen as independent products of [m, k] by [k, n]. A batch axis that only a has
/// joins m, and one that only b has joins n, so that nothing is broadcast.
class MatmulShapes {
 public:
  struct Operand {
    Shape shape;
    bool transposed = false;
  };

  /// Throws an InputError that gives both shapes, if they do not agree.
  MatmulShapes(Operand a, Operand b);

  Count groups() const { return product_of(m_group_axes); }
  Count m() const { return product_of(m_a_axes); }
  Count k() const { return m_full.back(); }
  Count n() const { return product_of(m_b_axes); }
  const Shape& result() const { return m_result; }

  /// Layouts in the user's shapes, from ones of [groups, m, k], [groups, n, k] and [groups, m, n].
  Layout layout_of_a(Layout folded) const;
  Layout layout_of_b(Layout folded) const;
  Layout layout_of_result(Layout folded) const;

  /// A cut along k gives partial sums.
  std::optional<Slicing> slicing(std::size_t input, Count axis) const;

  /// The plain reference, which folds nothing.
  Array multiply(const Array& a, const Array& b, ElementType type) const;

 private:
  /// Positions in `m_full`.
  using Axes = std::vector<Count>;

  Count product_of(const Axes& axes) const;
  /// By axis of an operand. One that is broadcast is none of them, and has -1.
  Axes axes_of(const Operand& operand, bool on_left) const;
  /// `matrix` is the last two axes of the user's tensor, in its order.
  Layout unfolded(Layout folded, const Axes& second, const Axes& third, std::array<Count, 2> matrix,
                  const Shape& shape) const;

  Operand m_a;
  Operand m_b;
  Shape m_full;  ///< The batch axes, then m, n and k.
  Axes m_group_axes;
  Axes m_a_axes;
  Axes m_b_axes;
  Shape m_result;
};

}  // namespace tilesim::compiler
