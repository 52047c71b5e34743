#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/search_options.hpp"
#include "models/kernels/pointwise_function.hpp"

namespace tilesim::compiler {

struct PointwiseAttributes {
  kernels::PointwiseFunction function{};
  /// The bounds of `clip`, or the c0 and c1 of an update function.
  std::array<double, 2> constants{};
  /// The result's type, for `cast` and optionally for an update function.
  std::optional<ElementType> dtype{};
  CostModel cost_model = CostModel::Vendor;

  bool operator==(const PointwiseAttributes&) const = default;
};

/// A function of each element. The inputs broadcast by NumPy's rules.
class Pointwise final : public OperationOf<Pointwise, PointwiseAttributes> {
 public:
  Pointwise(PointwiseAttributes given, TensorTypes inputs);

  std::string_view name() const override;
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }

 private:
  TensorType m_result;
};

SharedOperation make_operation(const PointwiseAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
