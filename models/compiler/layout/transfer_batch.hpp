#pragma once

#include <map>

#include "models/compiler/layout/context.hpp"

namespace tilesim::compiler {

/// Movements that leave their chips together, with the on-chip copies before and after them. It
/// adds the instructions, and prices them.
class TransferBatch {
 public:
  explicit TransferBatch(LayoutContext& context) : m_context(context) {}

  /// Fills one tensor from another on its chip, now.
  void copy(TileSet tiles, Count lag, TensorId from, TensorId to);

  TensorId add_staging(Count chip, const SharedLayout& layout, ElementType type, Purpose purpose);
  /// The tensor itself if it fills its buffers, as what leaves the chip must. Otherwise a copy.
  TensorId packed(Place place, Count lag, TensorId tensor, Purpose purpose);

  /// `movement` needs no tensor of its own. Returns the bytes that it moves.
  Bytes add(Place place, Count lag, Movement movement, TensorId tensor);

  /// One transfer for each place, or one for each stretch of turns in which the same movements go.
  void emit();

  /// Each place's copies and transfers are in series, and the places side by side.
  Estimate estimate() const;

 private:
  struct PendingMovement {
    Count lag = 0;
    Movement movement;
    TensorId tensor{};
  };

  void emit_transfers(Place place, std::span<const PendingMovement> pending);
  void price_on_links(Count chip, std::span<const PendingMovement> pending);
  void price_at_gateway(Count chip, std::span<const PendingMovement> pending);
  Cycles price_of_attached(std::span<const PendingMovement> pending) const;

  LayoutContext& m_context;
  std::map<Place, std::vector<PendingMovement>> m_pending;
  std::map<Count, Breakdown> m_prices;  ///< By chip.
};

}  // namespace tilesim::compiler
