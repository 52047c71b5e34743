#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/window_layer.hpp"

namespace tilesim::compiler {

struct WindowAttributes {
  /// A value for the rows (down), and one for the columns (across).
  using Pair = std::array<Count, 2>;

  kernels::WindowFunction function{};
  Pair kernel{1, 1};  ///< The window of a pool. A convolution takes its window from its weights.
  Pair strides{1, 1};
  Pair dilations{1, 1};
  std::array<Count, 4> pads{};  ///< Top, left, bottom and right.
  bool ceil_mode = false;
  Count groups = 1;
  std::optional<ElementType> partials{};
  SearchOptions search{};

  bool operator==(const WindowAttributes&) const = default;
};

AttributeText text_of(const WindowAttributes& given);

/// A convolution or a pool over NCHW images. A convolution also takes weights, and optionally a
/// bias.
class Window final : public OperationOf<Window, WindowAttributes> {
 public:
  Window(WindowAttributes given, TensorTypes inputs);

  const conv::Layer& layer() const { return m_layer; }

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return m_layer.has_weights(); }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t input) const override { return input > 0; }
  std::optional<Count> fan_in(std::size_t input) const override;
  Count plan_rank() const override { return attributes().search.rank; }

 private:
  conv::Layer m_layer;
};

SharedOperation make_operation(const WindowAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
