#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/search_options.hpp"

namespace tilesim::compiler {

struct CrossEntropyAttributes {
  CostModel cost_model = CostModel::Vendor;
  /// The op also gives the softmax of the logits, which its gradient needs.
  bool keeps_probabilities = false;

  bool operator==(const CrossEntropyAttributes&) const = default;
};

/// The cross-entropy loss. Its inputs are logits [n, classes] and integer labels [n], which the
/// tiles read at run time. For each row it gives -log(softmax(logits)[label]).
class CrossEntropy final : public OperationOf<CrossEntropy, CrossEntropyAttributes> {
 public:
  CrossEntropy(CrossEntropyAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "cross_entropy"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override;
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

struct CrossEntropyGradientAttributes {
  CostModel cost_model = CostModel::Vendor;

  bool operator==(const CrossEntropyGradientAttributes&) const = default;
};

/// The gradient of cross-entropy. Its inputs are the probabilities, the labels and dy [n]. It gives
/// (probabilities - one_hot(labels)) · dy.
class CrossEntropyGradient final
    : public OperationOf<CrossEntropyGradient, CrossEntropyGradientAttributes> {
 public:
  CrossEntropyGradient(CrossEntropyGradientAttributes given, TensorTypes inputs)
      : OperationOf(given, std::move(inputs)) {}

  std::string_view name() const override { return "cross_entropy_grad"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override { return {input_types().front()}; }
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  bool reads_whole(std::size_t /*input*/) const override { return true; }
};

SharedOperation make_operation(const CrossEntropyAttributes& attributes, const TensorTypes& inputs);
SharedOperation make_operation(const CrossEntropyGradientAttributes& attributes,
                               const TensorTypes& inputs);

}  // namespace tilesim::compiler
