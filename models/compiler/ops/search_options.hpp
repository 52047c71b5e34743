#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "models/core/element_type.hpp"

namespace tilesim::compiler {

/// The share of a tile that a planner may fill with temporaries, unless an op says otherwise.
inline constexpr double usual_memory_proportion = 0.6;

enum class CostModel : std::uint8_t {
  Vendor,  ///< PopLibs's formulas, with their quirks.
  /// The same formulas with the quirks mended, and with prices for latency, copies, control and
  /// propagation.
  Corrected,
};

constexpr std::string_view name_of(CostModel model) {
  return model == CostModel::Vendor ? "vendor" : "corrected";
}

/// The library's switches for the kernels of products and convolutions.
struct KernelOptions {
  bool wide_weight_loads = false;  ///< The matrix unit loads its weights through both load ports.
  bool fast_reduce = false;        ///< Partials are summed through both load ports.
  bool staged_reduce = true;       ///< Many partials are summed in two or three stages.

  auto operator<=>(const KernelOptions&) const = default;
};

/// The attributes by which a user steers the search for an op's plan.
struct SearchOptions {
  /// The share of a tile that temporaries may fill. 0 asks for the plan that needs least.
  double memory_proportion = usual_memory_proportion;
  std::optional<std::array<Count, 3>> partition{};  ///< Pins a product's splits of m, k and n.
  Count rank = 0;                                   ///< 0 is the best plan.
  CostModel cost_model = CostModel::Corrected;
  KernelOptions kernels{};
  /// If no plan is within the bound, take the smallest instead of raising the bound.
  bool is_bound_firm = false;

  bool operator==(const SearchOptions&) const = default;
};

/// The run's defaults for ops' attributes. Each applies to the ops that have it and do not state
/// it.
struct OpDefaults {
  std::optional<ElementType> partials{};
  double memory_proportion = usual_memory_proportion;
  std::optional<CostModel> cost_model{};
  KernelOptions kernels{};
  bool stable_softmax = true;
  bool stable_norm = true;
};

}  // namespace tilesim::compiler
