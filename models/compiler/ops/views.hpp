#pragma once

#include <variant>

#include "models/compiler/ops/operation_of.hpp"

namespace tilesim::compiler {

struct ReshapeAttributes {
  Shape shape;

  bool operator==(const ReshapeAttributes&) const = default;
};

struct TransposeAttributes {
  std::vector<Count> permutation;  ///< For each axis of the result, the axis of the input.

  bool operator==(const TransposeAttributes&) const = default;
};

/// The permutation that undoes the given one.
std::vector<Count> inverse_permutation(std::span<const Count> permutation);

struct SliceAttributes {
  Count axis = 0;
  Interval range;

  bool operator==(const SliceAttributes&) const = default;
};

/// A split into two results: the indices before `at`, and the rest.
struct SplitAttributes {
  Count axis = 0;
  Count at = 1;

  std::array<SliceAttributes, 2> slices_of(const Shape& input) const {
    return {{{axis, {0, at}}, {axis, {at, input[axis]}}}};
  }
  bool operator==(const SplitAttributes&) const = default;
};

struct ConcatAttributes {
  Count axis = 0;

  bool operator==(const ConcatAttributes&) const = default;
};

/// An expand, which repeats elements by NumPy's broadcasting rules.
struct ExpandAttributes {
  Shape shape;  ///< The result's shape is the input's, broadcast with this.

  bool operator==(const ExpandAttributes&) const = default;
};

using ViewAttributes = std::variant<ReshapeAttributes, TransposeAttributes, SliceAttributes,
                                    SplitAttributes, ConcatAttributes, ExpandAttributes>;

/// An op that shows the elements of its inputs in another arrangement, without moving them.
class View final : public OperationOf<View, ViewAttributes> {
 public:
  View(ViewAttributes given, TensorTypes inputs);

  /// The elements that one input gives to a result. They fill `box` in row-major order, and are
  /// read from `offset` at `strides`.
  struct Part {
    Box box;
    Count offset = 0;
    std::vector<Count> strides;
  };
  struct Result {
    Shape shape;
    std::vector<Part> parts;  ///< One for each input.
  };

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  SharedOperation for_slice(TensorTypes inputs, const TensorTypes& results) const override;
  bool is_view() const override { return true; }

 private:
  std::vector<Result> m_results;
};

/// The attributes of an operation, if it is that kind of view and has no casts. Otherwise null.
template <class Attributes>
const Attributes* view_attributes(const SharedOperation& operation) {
  const auto* view = dynamic_cast<const View*>(operation.get());
  return view != nullptr ? std::get_if<Attributes>(&view->attributes()) : nullptr;
}

SharedOperation make_operation(const ViewAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
