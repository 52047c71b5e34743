#pragma once

#include <map>

#include "models/compiler/site.hpp"

namespace tilesim {

/// Movements that leave together, with the on-chip copies before and after them. It writes the
/// steps and prices them.
class Convoy {
 public:
  explicit Convoy(Site& site) : m_site(site) {}

  /// Fills one tensor from another on a chip, now.
  void copy(Count chip, TileSet tiles, Count lag, const Tensor& from, const Tensor& to);

  /// A staging tensor.
  Tensor new_pad(Count chip, const SharedLayout& layout, ElementType type, Purpose purpose);
  /// The tensor itself if it fills its buffers, as what leaves the chip must. Otherwise a copy.
  Tensor packed(Place place, Count lag, const Tensor& tensor, Purpose purpose);

  void add(Place place, Count lag, Movement movement);

  /// One transfer for each place, or one for each stretch of turns in which the same movements go.
  void depart();

  /// Each place's copies and transfers are in series, and the places side by side.
  Estimate estimate() const;

 private:
  struct Passenger {
    Count lag = 0;
    Movement movement;
  };

  void write_transfers(Place place, std::span<const Passenger> passengers);
  void price(std::span<const Passenger> passengers, Breakdown& cycles) const;

  Site& m_site;
  std::map<Place, std::vector<Passenger>> m_waiting;
  std::map<Count, Breakdown> m_prices;  ///< By chip.
};

}  // namespace tilesim
