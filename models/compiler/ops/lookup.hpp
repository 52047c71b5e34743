#pragma once

#include "models/compiler/ops/operation_of.hpp"

/// The ops whose second input holds indices into an axis of their first, the table. The tiles read
/// them at run time. Negative ones count from the end.
namespace tilesim::compiler {

struct Indexing {
  Count axis = 0;
  /// The indices, if a file gives them. They steer only the work that the tiles are timed for,
  /// which is otherwise that of evenly spread indices.
  std::vector<Count> expected{};

  bool operator==(const Indexing&) const = default;
};

struct LookupAttributes {
  Indexing indexing;

  bool operator==(const LookupAttributes&) const = default;
};

/// Picks a slice of the table for each index. The indices' axes take the place of the table's axis.
class Lookup final : public OperationOf<Lookup, LookupAttributes> {
 public:
  Lookup(LookupAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "gather"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override { return 0; }
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  SharedOperation for_slice(TensorTypes inputs, const TensorTypes& results) const override;
};

struct ScatterAttributes {
  Indexing indexing;
  bool adds = false;

  bool operator==(const ScatterAttributes&) const = default;
};

/// Gives the table with the slices of its third input set or added at the indices, in their order.
class Scatter final : public OperationOf<Scatter, ScatterAttributes> {
 public:
  Scatter(ScatterAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "scatter"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override { return {input_types().front()}; }
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
};

SharedOperation make_operation(const LookupAttributes& attributes, const TensorTypes& inputs);
SharedOperation make_operation(const ScatterAttributes& attributes, const TensorTypes& inputs);

inline constexpr std::size_t indices_input = 1;

/// The size of the axis that an op's indices or labels point into. None if it has no such input.
std::optional<Count> indexed_size(const SharedOperation& operation);

bool is_scatter(const SharedOperation& operation);

}  // namespace tilesim::compiler
