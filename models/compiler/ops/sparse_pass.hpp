#pragma once

#include "models/compiler/ops/operation_of.hpp"
#include "models/compiler/ops/sparse_attributes.hpp"
#include "models/compiler/ops/sparse_pattern.hpp"

namespace tilesim::compiler {

struct SparseWeights {
  sparse::Pattern pattern;
  /// Gives the value of a stored element. Random values are drawn on demand.
  std::function<float(Count)> value;
  double density = 0;
};

enum class UseDense : std::uint8_t { Never, Always, IfFaster };

/// What the passes of one `sparse_fc` have in common.
struct SparseLayerAttributes {
  std::shared_ptr<const SparseWeights> weights;  ///< Layers with equal weights share the object.
  sparse::Layer layer;
  sparse::Options options;
  sparse::Passes passes;  ///< The passes that run. The plan may support more.
  UseDense use_dense = UseDense::Never;
  bool has_plan_passes = false;  ///< The user chose the passes to plan for.

  auto operator<=>(const SparseLayerAttributes&) const = default;
};

/// How a layer's weights are stored on the tiles. That depends on the layer's plan.
class SparseStorage {
 public:
  /// Positions in `tensors`. A dense layer has its matrix as values, and a mask as meta-info.
  static constexpr std::size_t values_tensor = 0;
  static constexpr std::size_t meta_info_tensor = 1;
  static constexpr std::size_t gradient_meta_info_tensor = 2;

  virtual ~SparseStorage() = default;

  /// Calls `visit` with each element's position in the pattern, and its position in the stored
  /// values.
  virtual void for_each_slot(const std::function<void(Count, Count)>& visit) const = 0;

  bool runs_dense = false;
  std::vector<OwnWeight> tensors;
};

struct SparsePassAttributes {
  SparseLayerAttributes common;
  sparse::Pass pass{};
  std::shared_ptr<const SparseStorage> storage{};  ///< Null until `plan_sparse_layers` has run.

  bool operator==(const SparsePassAttributes&) const = default;
};

/// One pass of a `sparse_fc`. Its inputs are x, dy or both, and then the layer's own weights.
class SparsePass final : public OperationOf<SparsePass, SparsePassAttributes> {
 public:
  SparsePass(SparsePassAttributes given, TensorTypes inputs);

  sparse::Pass pass() const { return attributes().pass; }
  /// The position of the weights' values among the op's inputs. The meta-info follows them.
  std::size_t values_input() const { return input_types().size() + SparseStorage::values_tensor; }

  std::string_view name() const override { return "sparse_fc"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  bool has_large_code() const override { return true; }
  std::span<const OwnWeight> own_weights() const override;
  bool has_packed_result() const override;
  /// Converts the weights' gradient, or the weights themselves, to a dense matrix. Both are stored
  /// in the same way.
  Array unpacked(const Array& packed) const override;

 private:
  using Pass = sparse::Pass;

  const sparse::Layer& layer() const { return attributes().common.layer; }
  const SparseWeights& weights() const { return *attributes().common.weights; }
  /// Builds a dense matrix from a value for each of the pattern's elements.
  Array as_dense(const TensorType& type, std::span<const double> values) const;
  /// Reads a value for each of the pattern's elements, from a tensor that is stored as the weights
  /// are.
  std::vector<double> elements_in(const Array& stored) const;
  Reference product(const Array& input, const Array& stored) const;
  Reference weight_gradient(const Array& x, const Array& dy) const;
};

SharedOperation make_operation(const SparsePassAttributes& attributes, const TensorTypes& inputs);

/// The sparse pass that an operation is, with or without casts. Null for any other operation.
const SparsePass* as_sparse_pass(const Operation& operation);

}  // namespace tilesim::compiler
