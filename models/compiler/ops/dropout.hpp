#pragma once

#include "models/compiler/ops/operation_of.hpp"

namespace tilesim::compiler {

struct DropoutAttributes {
  double rate = 0;              ///< The share of the elements that are dropped.
  Shape whole{};                ///< The shape of the whole tensor, if the input is a slice of it.
  std::vector<Count> origin{};  ///< The slice's first index in the whole.

  bool operator==(const DropoutAttributes&) const = default;
};

/// Clears elements at random, and scales the rest by 1 / (1 - rate).
///
/// With x as its only input, as in inference, it is *idle*: a view of x that changes nothing.
/// Training adds two more inputs, which decide the mask. They are the micro-batch's number and a
/// key, each a float of shape [1].
class Dropout final : public OperationOf<Dropout, DropoutAttributes> {
 public:
  static constexpr std::size_t number_input = 1;
  static constexpr std::size_t key_input = 2;

  Dropout(DropoutAttributes given, TensorTypes inputs);

  double scale() const { return 1 / (1 - attributes().rate); }
  const Shape& whole_shape() const;
  /// The row-major index of the input's first element in the whole tensor.
  Count first_index() const;

  std::string_view name() const override { return "dropout"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override { return {input_types().front()}; }
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  SharedOperation for_slice(TensorTypes inputs, const TensorTypes& results) const override;
  bool is_view() const override { return input_types().size() == 1; }
  bool reads_whole(std::size_t /*input*/) const override { return !is_view(); }
};

SharedOperation make_operation(const DropoutAttributes& attributes, const TensorTypes& inputs);

bool is_idle_dropout(const SharedOperation& operation);

}  // namespace tilesim::compiler
