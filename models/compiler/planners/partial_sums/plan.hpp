#pragma once

#include <boost/container/static_vector.hpp>

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/exchange_price.hpp"

/// The sum of a product's or a convolution's partials across tiles, as PopLibs does it. The tiles
/// that hold partials of the same outputs each take a share of those outputs. Each receives the
/// other tiles' slices of its share, and adds them to its own. Nothing is copied before or after.
namespace tilesim::compiler::partial_sums {

inline constexpr const char* reduce_phase = "reduce";
inline constexpr const char* cast_phase = "cast";

struct Plan {
  Count fan_in = 1;  ///< The number of tiles that hold partials of each output.
  Count grain = 1;   ///< A tile's share is a multiple of this.
  ElementType partials{};
  ElementType output{};
  bool updates = false;  ///< The sums are added to those of earlier rounds.
  KernelOptions options{};

  /// Whether the partials are the result already.
  bool is_idle() const { return fan_in == 1 && partials == output && !updates; }
  /// The number of slices that a tile adds in each stage, first stage first. Empty for a fan-in of
  /// 1.
  boost::container::static_vector<Count, 3> stages() const;
  Count compute_sets() const { return is_idle() ? 0 : std::max<Count>(std::ssize(stages()), 1); }
};

/// The smallest grain that is a whole number both of a kernel's output blocks and of accumulator
/// vectors.
Count grain_for(Count block);

struct Price {
  Count exchanges = 0;
  Cycles exchange{};
  Cycles compute{};
  bool only_casts = false;

  Cycles total() const { return exchange + compute; }
  void add_to(Breakdown& cycles, const ExchangePrices& prices) const;
};

/// The price of a plan, for `elements` partials on each tile.
Price price_of(const Plan& plan, Count elements, const TilePrices& tile,
               const ExchangePrices& exchange, CostModel model);

/// Emits the sums. `partials` has one variable on each tile. `slices` say which tiles hold partials
/// of the same outputs, and which variables of `sums` take their shares.
void lower(const Plan& plan, std::span<const VariableId> partials, std::span<const Slice> slices,
           std::span<const VariableId> sums, Builder& builder);

/// Emits a cast of each variable of `from` into the one at the same position of `to`.
void lower_cast(std::span<const VariableId> from, std::span<const VariableId> to, Builder& builder);

}  // namespace tilesim::compiler::partial_sums
