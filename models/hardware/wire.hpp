#pragma once

#include <functional>
#include <tuple>
#include <vector>

#include "models/hardware/sockets.hpp"

namespace tilesim::hardware {

/// One direction of a chip link. It carries one movement at a time, first come first served, and
/// breaks ties by chip number.
class Wire {
 public:
  explicit Wire(Timeline& timeline) : m_timeline(timeline) {}

  /// Requests the wire, for one cycle at least. `on_grant` is called in the next cycle, with the
  /// time at which the movement starts. It may not itself reserve the wire.
  void reserve(const Request& request, Cycles duration, std::function<void(Cycles)> on_grant);

 private:
  struct Reservation {
    std::tuple<Cycles, Count, Count> order;  ///< Its cycle, chip and serial.
    Cycles duration;
    std::function<void(Cycles)> on_grant;

    Cycles cycle() const { return std::get<Cycles>(order); }
  };

  void grant_earlier_reservations();

  Timeline& m_timeline;
  Cycles m_free;
  std::vector<Reservation> m_reservations;  ///< In the order of their cycles.
};

}  // namespace tilesim::hardware
