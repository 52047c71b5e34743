#pragma once

#include "models/compiler/ops/double_values.hpp"
#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/search_options.hpp"

namespace tilesim::compiler {

struct SoftmaxAttributes {
  Count axis = 0;
  bool is_stable = true;  ///< The maximum is subtracted first, so that no exponential overflows.
  CostModel cost_model = CostModel::Vendor;

  bool operator==(const SoftmaxAttributes&) const = default;
};

class Softmax final : public OperationOf<Softmax, SoftmaxAttributes> {
 public:
  Softmax(SoftmaxAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "softmax"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

SharedOperation make_operation(const SoftmaxAttributes& attributes, const TensorTypes& inputs);

/// The exact softmax along an axis.
Doubles softmax_of(const Array& input, Count axis);

enum class NormKind : std::uint8_t {
  Layer,  ///< Normalises along `axis`.
  Rms,    ///< Like `Layer`, but does not subtract the mean.
  Batch,  ///< Normalises along all the axes but `axis`.
};

struct NormAttributes {
  NormKind kind = NormKind::Layer;
  Count axis = 0;  ///< A scale or a bias of rank 1 lies along this axis.
  double epsilon = 1e-5;
  bool is_stable = true;  ///< The variance is taken of the centred values, in a second pass.
  CostModel cost_model = CostModel::Vendor;
  /// The op also gives the inverse standard deviation, and then the mean if it has one. Its
  /// gradient needs them.
  bool keeps_statistics = false;

  bool is_centred() const { return kind != NormKind::Rms; }
  /// The axes of an input that are normalised together.
  std::vector<Count> reduced_axes(const Shape& input) const;
  /// The input's shape, with those axes at size 1.
  Shape statistics_shape(const Shape& input) const;
  /// The number of elements that are normalised together.
  Count group_size(const Shape& input) const;
  /// The shape in which a scale or a bias is broadcast to the input.
  Shape aligned_shape(Shape parameter, const Shape& input) const;

  bool operator==(const NormAttributes&) const = default;
};

/// A layer, RMS or batch norm. Its inputs are the tensor to normalise, and then optionally a scale
/// and a bias.
class Norm final : public OperationOf<Norm, NormAttributes> {
 public:
  Norm(NormAttributes given, TensorTypes inputs);

  const Shape& shape() const { return input_types().front().shape; }
  /// An input's shape for broadcasting.
  Shape aligned_shape(std::size_t input) const;

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

SharedOperation make_operation(const NormAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
