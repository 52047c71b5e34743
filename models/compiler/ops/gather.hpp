#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/search_options.hpp"

namespace tilesim::compiler {

struct GatherAttributes {
  Count axis = 0;
  std::vector<Count> indices;  ///< No index is negative.
  CostModel cost_model = CostModel::Vendor;

  bool operator==(const GatherAttributes&) const = default;
};

/// Picks slices by indices that are known when the program is built.
class Gather final : public OperationOf<Gather, GatherAttributes> {
 public:
  Gather(GatherAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "gather"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  std::optional<Count> new_batch_axis() const override;
};

SharedOperation make_operation(const GatherAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
