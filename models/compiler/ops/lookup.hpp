#pragma once

#include "models/compiler/ops/operation_of.hpp"

/// The attributes of an op whose second input holds indices into one axis of its first input, the
/// table. The tiles read the indices at run time. Negative ones count from the end.
namespace tilesim::compiler {

struct Indexing {
  Count axis = 0;
  /// The indices, if a file gives them. They affect only the timing. Without them, the tiles are
  /// timed for evenly spread indices.
  std::vector<Count> expected{};

  bool operator==(const Indexing&) const = default;
};

struct LookupAttributes {
  Indexing indexing;

  bool operator==(const LookupAttributes&) const = default;
};

/// A gather whose indices are an input. It picks a slice of the table for each index. In the
/// result, the indices' axes replace the table's indexed axis.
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

/// A copy of the table in which the slices of the third input are set or added at the indices, in
/// order.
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

/// The size of the axis that an op's indices or labels point into. Empty if it has no such input.
std::optional<Count> indexed_size(const SharedOperation& operation);

bool is_scatter(const SharedOperation& operation);

}  // namespace tilesim::compiler
