#pragma once

#include "models/compiler/planners/corrected_prices.hpp"
#include "models/compiler/planners/dense/choice.hpp"
#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/partial_sums/plan.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"

namespace tilesim::compiler::dense {

namespace phase {
inline constexpr const char* exchange = "exchange";
inline constexpr const char* multiply = "multiply";
inline constexpr const char* serial = "serial";
}  // namespace phase

/// The op's `Neighbours`, in terms of its product.
struct Surroundings {
  bool is_a_computed = false;
  bool is_b_computed = false;
  bool is_read = false;
  Count passes = 0;
  /// The percentage of the result that is transposed if n is its fastest axis.
  Count percent_transposed_if_n = 0;
  Count percent_transposed_if_m = 0;
  Count ops = 0;
  bool feeds_softmax = false;
  /// The percentage of a and of b that the gradient passes move.
  std::array<Count, 2> percent_moved{};
};

/// How the partials of one round are summed.
partial_sums::Plan summing_of(const Product& product, const Choice& choice, bool is_first_round);

/// The cost models with which the planner compares choices for a dense product. Their formulas,
/// given in docs/products.md, price the tile with the most work.
class Prices {
 public:
  Prices(const Product& product, const Machine& machine, CostModel model = CostModel::Vendor,
         const Surroundings& surroundings = {});

  const Product& product() const { return m_product; }
  const Surroundings& surroundings() const { return m_surroundings; }
  CostModel model() const { return m_model; }

  /// The cycles by which choices are ranked: the estimate, plus what the choice costs the ops
  /// around it.
  Cycles cycles(const Choice& choice) const;
  /// Like `cycles`, but empty if they exceed `limit`. It stops adding terms as soon as they do.
  /// `grains` are the choice's `grains_on_a_tile`.
  std::optional<Cycles> cycles_within(const Choice& choice, const Split& grains,
                                      Cycles limit) const;
  Bytes temp_bytes(const Choice& choice) const;
  /// The temporaries, plus what the fullest tile stores of the ops' weights beyond an even share of
  /// `tiles`.
  Bytes footprint(const Choice& choice, Count tiles) const;
  /// The grain in which tiles take rows. A softmax finds its statistics several times quicker if
  /// each tile has whole vectors of rows.
  Count row_grain(bool swapped) const;
  /// A lower bound on `cycles` without rounds, given the `grains_on_a_tile`. It never rises as the
  /// depth or the columns are split further.
  Cycles least_cycles(const kernels::ProductKernel& kernel, const Split& grains) const;
  /// The grains that the fullest tile has in one round. Its rows are counted singly.
  Split grains_on_a_tile(const Choice& choice) const;
  Estimate estimate(const Choice& choice) const;
  /// The most that a tile stores of the operand a, before that is gathered.
  Bytes stored_bytes_of_a(const Choice& choice) const;
  /// The bytes of temporaries that a tile needs only because weights are stored in a narrower type.
  Bytes widened_weights(const Choice& choice) const;

  // Terms that the convolution planner also uses. They depend only on the product's types.

  /// One operand's slice on a tile, and the number of tiles that need the same slice.
  struct Gathering {
    Bytes slice;
    Count users = 1;
    bool are_neighbours = false;  ///< The users are consecutive tiles, so pairs share a bus.
    const pointwise::CastPrice* cast = nullptr;  ///< Null if it is stored as the kernel reads it.

    /// The part of the slice that each of its users holds before it is gathered.
    Bytes own_part() const { return Bytes(ceil_div(slice.count(), users)); }
    /// The same part, in the type in which it is stored.
    Bytes stored_part() const {
      return cast != nullptr ? cast->bytes_before(own_part()) : own_part();
    }
    /// Whether the kernel reads a temporary, and not the operand as it is stored.
    bool is_copied() const { return users > 1 || cast != nullptr; }
  };

  /// The cast of operand 0, which is a, or of operand 1. Null if it has none.
  const pointwise::CastPrice* cast_of(std::size_t operand) const;
  /// The cycles to cast a tile's own parts of two slices.
  Cycles casting(const Gathering& first, const Gathering& second) const;
  /// The cycles of the exchange that gives each user the whole of two slices.
  Cycles gathering(const Gathering& first, const Gathering& second) const;
  /// The bytes of a slice that need a temporary only because its operand is stored in a narrower
  /// type. Operands that other ops compute do not count.
  Bytes widened_weights(std::size_t operand, const Gathering& slice) const;
  Cycles matrix_cycles(const kernels::ProductKernel& kernel, const Split& grains) const;
  /// Worker cycles for one row against one block of weights.
  Count row_cycles(const kernels::ProductKernel& kernel) const;
  /// The cycles that later ops pay for a result of which the fullest tile has `elements` elements.
  Cycles reading_result(Count elements, bool swapped) const;
  /// The cycles that neighbouring ops pay to copy an operand, of which the fullest tile holds
  /// `stored`.
  Cycles moving_operand(std::size_t operand, Bytes stored) const;
  const TilePrices& tile_prices() const { return m_tile; }
  const ExchangePrices& exchange_prices() const { return m_exchange; }
  const CorrectedPrices& corrected_prices() const { return m_corrected; }

 private:
  /// The fullest tile's share of one round.
  struct Share {
    Split grains;
    Gathering streamed;
    Gathering held;
    Count partials = 0;
    Count sums = 0;
    bool is_streamed_first = false;  ///< See `gathers_streamed_first`.

    /// The part of the streamed operand that is gathered before the rounds, and the part gathered
    /// in each.
    Gathering streamed_first() const { return is_streamed_first ? streamed : Gathering{}; }
    Gathering streamed_in_round() const { return is_streamed_first ? Gathering{} : streamed; }
  };

  Share share_of(const Choice& choice, const Split& own) const;
  Share share_of(const Choice& choice) const { return share_of(choice, grains_on_a_tile(choice)); }
  Bytes on_wire(const Gathering& first, const Gathering& second) const;
  void add_fetch(Breakdown& cycles, const Gathering& first, const Gathering& second) const;
  Cycles vector_cycles(const kernels::ProductKernel& kernel, const Share& share) const;
  Cycles multiply(const Choice& choice, const Share& share) const;
  partial_sums::Price summing(const Choice& choice, const Share& share) const;
  Cycles last_cast(const Choice& choice, const Share& share) const;
  Cycles serial_copies(const Choice& choice, const Share& share) const;
  Cycles serial_sync(const Choice& choice) const;
  Cycles cost_to_neighbours(const Choice& choice, const Share& share) const;

  Product m_product;
  CostModel m_model;
  Surroundings m_surroundings;
  TilePrices m_tile;
  ExchangePrices m_exchange;
  CorrectedPrices m_corrected;
  std::array<std::optional<pointwise::CastPrice>, 2> m_casts;
};

}  // namespace tilesim::compiler::dense
