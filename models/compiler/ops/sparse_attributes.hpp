#pragma once

#include <optional>

#include "models/compiler/ops/search_options.hpp"
#include "models/core/element_type.hpp"

namespace tilesim::sparse {

// In the names here, x runs over a layer's outputs, y over its inputs and z over its batch.

enum class Pass : std::uint8_t { Forward, GradInput, GradWeights };
inline constexpr std::array all_passes{Pass::Forward, Pass::GradInput, Pass::GradWeights};
inline constexpr auto pass_names =
    std::to_array<std::string_view>({"forward", "grad_input", "grad_weights"});

struct Passes {
  std::array<bool, all_passes.size()> listed{true};

  bool has(Pass pass) const { return listed.at(index(pass)); }
  auto operator<=>(const Passes&) const = default;
};

struct Xyz {
  Count x = 1;
  Count y = 1;
  Count z = 1;

  Count product() const { return x * y * z; }
  auto operator<=>(const Xyz&) const = default;
};

/// All that the planner knows of a layer. The pattern is run-time data, so that is not among it.
struct Layer {
  Xyz size;
  double density = 1;
  Count block = 1;  ///< The edge that the kernels work in.
  ElementType data = ElementType::Half;
  ElementType partials = ElementType::Float;  ///< As asked for, and as planned.
  Passes passes{};                            ///< That the buckets must serve.
  double oversize = 0.3;
  bool shared_buckets = true;
  Count batch_multiple = 1;  ///< The batch is padded to a multiple of so many grains.
  bool priced_only = false;  ///< No kernel will read its buckets, so their offsets need not fit.

  /// The kernels widen half partials for floats and for single elements. The planner does not know.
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
  std::optional<Xyz> partition{};
  std::optional<bool> buckets_move{};
  Count rank = 0;
  CostModel model = CostModel::Vendor;

  auto operator<=>(const Options&) const = default;
};

inline constexpr double most_bucket_oversize = 1000;

}  // namespace tilesim::sparse
