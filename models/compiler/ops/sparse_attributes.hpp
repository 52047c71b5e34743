#pragma once

#include <optional>

#include "models/compiler/ops/search_options.hpp"
#include "models/core/element_type.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim::compiler::sparse {

// The passes of a sparse layer. In this namespace, x runs over a layer's outputs, y over its inputs
// and z over its batch.

enum class Pass : std::uint8_t { Forward, GradInput, GradWeights };
inline constexpr std::array all_passes{Pass::Forward, Pass::GradInput, Pass::GradWeights};
inline constexpr auto pass_names =
    std::to_array<std::string_view>({"forward", "grad_input", "grad_weights"});

struct Passes {
  std::array<bool, all_passes.size()> listed{true};

  bool has(Pass pass) const { return listed.at(index(pass)); }
  void add(const Passes& others) {
    for (const Pass pass : all_passes) {
      listed.at(index(pass)) = has(pass) || others.has(pass);
    }
  }
  auto operator<=>(const Passes&) const = default;
};

struct Xyz {
  Count x = 1;
  Count y = 1;
  Count z = 1;

  Count product() const { return x * y * z; }
  auto operator<=>(const Xyz&) const = default;
};

/// The parameters that a layer is planned for. The sparsity pattern is not one of them, since
/// for a dynamic layer it is run-time data.
struct Layer {
  Xyz size;  ///< The size of one group.
  double density = 1;
  Count block = 1;  ///< The edge of the square blocks that the kernels use.
  ElementType data = ElementType::Half;
  /// The type that the user asked for. See `executed_partials`.
  ElementType partials = ElementType::Float;
  Passes passes{};        ///< The passes that the buckets must support.
  double oversize = 0.3;  ///< The spare room in a bucket, as a share of its expected contents.
  bool shared_buckets = true;
  Count batch_multiple = 1;  ///< The batch is padded to a multiple of this many grains.
  bool priced_only = false;  ///< The layer will run dense, so the limits on buckets do not apply.
  Count groups = 1;          ///< Independent layers of this size, whose channels lie side by side.
  bool is_static = false;    ///< The layer is planned for its pattern, and has no buckets.

  /// The channels of all the groups together.
  Count outputs() const { return groups * size.x; }
  Count inputs() const { return groups * size.y; }
  /// The groups' matrices are stacked by rows, so a weight's row is its output channel.
  Shape weights_shape() const { return {outputs(), size.y}; }
  /// The input channel that a weight multiplies. Its column counts from the start of its group.
  Count input_of(Count row, Count column) const { return row / size.x * size.y + column; }

  /// The type of partials that the kernels really use. It is always float for float data and for
  /// 1x1 blocks. PopLibs's planner ignores this, and prices `partials`.
  ElementType executed_partials() const {
    return data == ElementType::Float || block == 1 ? ElementType::Float : partials;
  }
  bool has_own_gradient_meta_info() const {
    return passes.has(Pass::GradInput) && !shared_buckets && block == 1;
  }
  auto operator<=>(const Layer&) const = default;
};

struct Options {
  Passes planned{};  ///< The passes whose cost counts.
  double memory_proportion = usual_memory_proportion;
  /// A pinned partition. For a static layer, y is the number of bands and z the number of parts.
  std::optional<Xyz> partition{};
  std::optional<bool> buckets_move{};
  Count rank = 0;
  CostModel model = CostModel::Vendor;
  KernelOptions dense_kernels{};  ///< For a layer that runs as dense products.

  auto operator<=>(const Options&) const = default;
};

/// The value that replaces a `memory_proportion` of 0, which asks for the plan that needs least
/// memory.
inline constexpr double least_memory_proportion = 1e-6;
inline constexpr double most_bucket_oversize = 1000;

}  // namespace tilesim::compiler::sparse
