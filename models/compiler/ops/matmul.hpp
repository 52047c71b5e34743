#pragma once

#include "models/compiler/ops/matmul_shapes.hpp"
#include "models/compiler/ops/operation_of.hpp"

namespace tilesim::compiler {

struct MatmulAttributes {
  bool transpose_a = false;
  bool transpose_b = false;
  bool gives_floats = false;  ///< The result is float, even if the inputs are narrower.
  std::optional<ElementType> partials{};
  SearchOptions search{};

  bool operator==(const MatmulAttributes&) const = default;
};

class Matmul final : public OperationOf<Matmul, MatmulAttributes> {
 public:
  Matmul(MatmulAttributes given, TensorTypes inputs);

  const MatmulShapes& shapes() const { return m_shapes; }
  ElementType input_type() const { return input_types().front().element; }
  ElementType output_type() const;

  std::string_view name() const override { return "matmul"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }
  Count plan_rank() const override { return attributes().search.rank; }

 private:
  MatmulShapes m_shapes;
};

SharedOperation make_operation(const MatmulAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
