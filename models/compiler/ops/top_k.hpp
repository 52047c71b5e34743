#pragma once

#include "models/compiler/ops/operation_of.hpp"

namespace tilesim::compiler {

struct TopKAttributes {
  Count k = 1;
  Count axis = 0;

  bool operator==(const TopKAttributes&) const = default;
};

/// Gives the k largest values along an axis, largest first, and their indices. Among equal values
/// the earlier comes first. NaN counts as the largest.
class TopK final : public OperationOf<TopK, TopKAttributes> {
 public:
  TopK(TopKAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "top_k"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
};

SharedOperation make_operation(const TopKAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
