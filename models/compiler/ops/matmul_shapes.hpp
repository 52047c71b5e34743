#pragma once

#include "models/compiler/ops/reference.hpp"
#include "models/tensor/layout.hpp"

namespace tilesim::compiler {

/// The shapes of a NumPy matmul, folded into independent products of [m, k] by [k, n]. A batch axis
/// that only `a` has becomes part of m, and one that only `b` has part of n, so that nothing is
/// broadcast.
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

  /// Convert layouts of the folded shapes [groups, m, k], [groups, n, k] and [groups, m, n] to
  /// layouts of the user's shapes.
  Layout layout_of_a(Layout folded) const;
  Layout layout_of_b(Layout folded) const;
  Layout layout_of_result(Layout folded) const;

  /// See `Operation::slicing`. A cut along k gives partial sums.
  std::optional<Slicing> slicing(std::size_t input, Count axis) const;

  /// The reference product, which does not use the folding.
  Array multiply(const Array& a, const Array& b, ElementType type) const;

 private:
  /// Positions in `m_full`.
  using Axes = std::vector<Count>;

  Count product_of(const Axes& axes) const;
  /// For each axis of an operand, its position in `m_full`, or -1 if it is broadcast.
  Axes axes_of(const Operand& operand, bool on_left) const;
  /// Converts a folded layout, whose axes are the groups, `second` and `third`, to the user's
  /// `shape`. `matrix` names the last two axes of that shape.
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
