#pragma once

#include "models/compiler/ops/window.hpp"

namespace tilesim::compiler {

enum class GradientOf : std::uint8_t { Image, Weights };

struct WindowGradientAttributes {
  /// The forward op's attributes. Their `kernel` gives the size of a weights' gradient.
  WindowAttributes window{};
  GradientOf of = GradientOf::Image;
  WindowAttributes::Pair image{};  ///< The image's rows and columns, if no input has them.

  bool operator==(const WindowGradientAttributes&) const = default;
};

/// A gradient of a convolution or a pool, from dy, that of its result. The inputs are:
///   conv_grad_input    dy, weights
///   conv_grad_weights  image, dy
///   max_pool_grad      dy, image
///   avg_pool_grad      dy
class WindowGradient final : public OperationOf<WindowGradient, WindowGradientAttributes> {
 public:
  WindowGradient(WindowGradientAttributes given, TensorTypes inputs);

  const conv::Layer& forward_layer() const { return m_forward.layer(); }
  bool is_of_weights() const { return attributes().of == GradientOf::Weights; }

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override { return m_forward.flops(); }
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return m_forward.has_large_code(); }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  std::optional<Count> fan_in(std::size_t input) const override;
  Count plan_rank() const override { return m_forward.plan_rank(); }

 private:
  Window m_forward;
};

SharedOperation make_operation(const WindowGradientAttributes& attributes,
                               const TensorTypes& inputs);

}  // namespace tilesim::compiler
