#include "models/compiler/gradients/formula.hpp"

#include <algorithm>

#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/views.hpp"

namespace tilesim::compiler {

ValueId Formula::apply(kernels::PointwiseFunction function,
                       const std::vector<ValueId>& inputs) const {
  return add(PointwiseAttributes{function}, inputs);
}

ValueId Formula::affine(ValueId x, double factor, double offset) const {
  if (factor == 1 && offset == 0) {
    return x;
  }
  return add(PointwiseAttributes{kernels::PointwiseFunction::Affine, {factor, offset}}, {x});
}

ValueId Formula::cast(ValueId x, ElementType type) const {
  if (m_writer.type_of(x).element == type) {
    return x;
  }
  return add(PointwiseAttributes{.function = kernels::PointwiseFunction::Cast, .dtype = type}, {x});
}

ValueId Formula::scalar(double value, ValueId like) const {
  return m_writer.filled({{}, m_writer.type_of(like).element}, value);
}

ValueId Formula::is_zero(ValueId x) const {
  return apply(kernels::PointwiseFunction::Equal, {x, scalar(0, x)});
}

ValueId Formula::only_where(ValueId condition, ValueId x) const {
  return apply(kernels::PointwiseFunction::Where, {condition, x, scalar(0, x)});
}

ValueId Formula::except_where(ValueId condition, ValueId x) const {
  return apply(kernels::PointwiseFunction::Where, {condition, scalar(0, x), x});
}

ValueId Formula::reshape(ValueId x, const Shape& shape) const {
  return shape_of(x) == shape ? x : add(ReshapeAttributes{shape}, {x});
}

ValueId Formula::transpose(ValueId x, const std::vector<Count>& permutation) const {
  return std::ranges::is_sorted(permutation) ? x : add(TransposeAttributes{permutation}, {x});
}

ValueId Formula::expand(ValueId x, const Shape& shape) const {
  return shape_of(x) == shape ? x : add(ExpandAttributes{shape}, {x});
}

ValueId Formula::slice(ValueId x, Count axis, Interval range) const {
  return range.size() == shape_of(x)[axis] ? x : add(SliceAttributes{axis, range}, {x});
}

}  // namespace tilesim::compiler
