#pragma once

#include "models/compiler/gradients/context.hpp"
#include "models/kernels/pointwise_function.hpp"

namespace tilesim::compiler {

/// A helper for writing a formula as small ops, which all get the same part name. A step that would
/// change nothing adds no op.
class Formula {
 public:
  explicit Formula(GradientWriter& writer, std::string_view part = "grad")
      : m_writer(writer), m_part(part) {}

  template <class Attributes>
  ValueId add(const Attributes& attributes, const std::vector<ValueId>& inputs) const {
    return m_writer.add(m_part, attributes, inputs);
  }

  ValueId apply(kernels::PointwiseFunction function, const std::vector<ValueId>& inputs) const;
  /// factor·x + offset.
  ValueId affine(ValueId x, double factor, double offset = 0) const;
  ValueId cast(ValueId x, ElementType type) const;

  /// A scalar of another value's element type.
  ValueId scalar(double value, ValueId like) const;
  ValueId is_zero(ValueId x) const;
  /// x where the condition holds, and 0 elsewhere.
  ValueId only_where(ValueId condition, ValueId x) const;
  /// 0 where the condition holds, and x elsewhere.
  ValueId except_where(ValueId condition, ValueId x) const;

  ValueId reshape(ValueId x, const Shape& shape) const;
  ValueId transpose(ValueId x, const std::vector<Count>& permutation) const;
  ValueId expand(ValueId x, const Shape& shape) const;
  ValueId slice(ValueId x, Count axis, Interval range) const;

 private:
  Shape shape_of(ValueId x) const { return m_writer.type_of(x).shape; }

  GradientWriter& m_writer;
  std::string_view m_part;
};

/// Calls `make` and gives its result to an input as a gradient, but only if the input needs one.
template <class Make>
void give_if_needed(GradientContext& context, std::size_t input, const Make& make) {
  if (context.needs(input)) {
    context.give(input, make());
  }
}

}  // namespace tilesim::compiler
