#pragma once

#include <map>

#include "models/compiler/layout/context.hpp"

namespace tilesim::compiler {

/// Movements that leave their chips together, with the on-chip copies before and after them. It
/// adds the instructions, and prices them.
class TransferBatch {
 public:
  explicit TransferBatch(LayoutContext& context) : m_context(context) {}

  /// Adds a copy from one tensor to another on the same chip, at once.
  void copy(TileSet tiles, Count lag, TensorId from, TensorId to);

  TensorId add_staging(Count chip, const SharedLayout& layout, ElementType type, Purpose purpose);
  /// A tensor without padding or gaps, as anything that leaves the chip must be. It is the given
  /// tensor if possible, and otherwise a copy.
  TensorId packed(Place place, Count lag, TensorId tensor, Purpose purpose);

  /// Queues a movement of `tensor`, and returns its bytes. `movement` needs no tensor of its own.
  Bytes add(Place place, Count lag, Movement movement, TensorId tensor);

  /// Adds the queued movements as one transfer for each place, or one for each range of turns in
  /// which the same movements occur.
  void emit();

  /// The estimate of the slowest chip. Each chip's copies and transfers run in series.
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
