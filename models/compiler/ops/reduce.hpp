#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/reduce_contract.hpp"

namespace tilesim::compiler {

struct ReduceAttributes {
  kernels::ReduceFunction function = kernels::ReduceFunction::Add;
  std::vector<Count> dims;
  bool keep_dims = false;
  std::optional<double> scale{};
  bool has_scale_tensor = false;  ///< The scale is the last input.
  std::optional<ElementType> dtype{};
  std::optional<ElementType> partials{};
  std::optional<ElementType> inter_tile_partials{};
  CostModel cost_model = CostModel::Vendor;

  bool operator==(const ReduceAttributes&) const = default;
};

/// A reduction. Its inputs are the tensor to reduce, then any tensor to update, and then any scale.
class Reduce final : public OperationOf<Reduce, ReduceAttributes> {
 public:
  Reduce(ReduceAttributes given, TensorTypes inputs);

  const reduction::Contract& contract() const { return m_contract; }
  const Shape& shape() const { return m_shape; }

  std::string_view name() const override { return "reduce"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }

 private:
  reduction::Contract m_contract;
  Shape m_shape;
};

SharedOperation make_operation(const ReduceAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
