#pragma once

#include "models/compiler/ops/normalise.hpp"

/// The ops of the backward pass for softmax and the norms. Their first input is a value of the
/// forward pass, and their second is dy, the gradient of the forward op's result.
namespace tilesim::compiler {

struct SoftmaxGradientAttributes {
  SoftmaxAttributes softmax{};

  bool operator==(const SoftmaxGradientAttributes&) const = default;
};

/// The gradient of a softmax: y * (dy - sum(y * dy)), where y is the softmax's result.
class SoftmaxGradient final : public OperationOf<SoftmaxGradient, SoftmaxGradientAttributes> {
 public:
  SoftmaxGradient(SoftmaxGradientAttributes given, TensorTypes inputs)
      : OperationOf(given, std::move(inputs)) {}

  std::string_view name() const override { return "softmax_grad"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override { return {input_types().back()}; }
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

SharedOperation make_operation(const SoftmaxGradientAttributes& attributes,
                               const TensorTypes& inputs);

/// A norm, and which of its gradients are wanted. Those are the op's results, in this order.
struct NormGradientAttributes {
  NormAttributes norm{};
  bool of_input = true;
  std::optional<TensorType> of_scale{};
  std::optional<TensorType> of_bias{};

  bool operator==(const NormGradientAttributes&) const = default;
};

/// The gradients of a norm. The inputs are x, dy, the inverse deviation, and the mean if the norm
/// has one. The scale comes last, if the norm has one and the gradient of x is wanted.
class NormGradient final : public OperationOf<NormGradient, NormGradientAttributes> {
 public:
  static constexpr std::size_t inverse_deviation_input = 2;
  static constexpr std::size_t mean_input = 3;

  NormGradient(NormGradientAttributes given, TensorTypes inputs)
      : OperationOf(std::move(given), std::move(inputs)) {}

  const NormAttributes& norm() const { return attributes().norm; }
  const Shape& shape() const { return input_types().front().shape; }
  std::optional<std::size_t> scale_input() const;

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  bool reads_whole(std::size_t /*input*/) const override { return true; }

 private:
  ElementType coarsest_type() const;
  Reference input_reference(Arrays inputs, const Doubles& whitened) const;
  Reference parameter_reference(const TensorType& parameter, const Doubles& terms) const;
};

SharedOperation make_operation(const NormGradientAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
