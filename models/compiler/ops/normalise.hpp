#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/search_options.hpp"

namespace tilesim::compiler {

struct SoftmaxAttributes {
  Count axis = 0;
  bool is_stable = true;  ///< It subtracts the maximum first, so that no power overflows.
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
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

SharedOperation make_operation(const SoftmaxAttributes& attributes, const TensorTypes& inputs);

struct LayerNormAttributes {
  Count axis = 0;
  double epsilon = 1e-5;
  bool is_stable = true;   ///< It takes the variance of the centred values, in a second pass.
  bool is_centred = true;  ///< Otherwise it is `rms_norm`, which does not subtract the mean.
  CostModel cost_model = CostModel::Vendor;

  bool operator==(const LayerNormAttributes&) const = default;
};

/// Its inputs are the tensor to normalise, and then optionally a scale and a bias.
class LayerNorm final : public OperationOf<LayerNorm, LayerNormAttributes> {
 public:
  LayerNorm(LayerNormAttributes given, TensorTypes inputs);

  /// The number of elements that are normalised together.
  Count length() const { return input_types().front().shape[attributes().axis]; }
  /// An input's shape for broadcasting. A scale or bias of rank 1 lies along the axis.
  Shape aligned_shape(std::size_t input) const;

  std::string_view name() const override {
    return attributes().is_centred ? "layer_norm" : "rms_norm";
  }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

SharedOperation make_operation(const LayerNormAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
