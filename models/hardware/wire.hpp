#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "models/hardware/sockets.hpp"

namespace tilesim::hardware {

/// One direction of a chip link. It carries one movement at a time, first come first served, and
/// breaks ties by chip number.
class Wire {
 public:
  explicit Wire(Timeline& timeline) : m_timeline(timeline) {}

  /// Requests the wire, for one cycle at least. `on_grant` is called in the next cycle, with the
  /// time at which the movement starts.
  void reserve(const Request& request, Cycles duration, std::function<void(Cycles)> on_grant);

 private:
  struct Reservation {
    Cycles duration;
    std::function<void(Cycles)> on_grant;
  };

  void grant_earlier_reservations();

  Timeline& m_timeline;
  Cycles m_free;
  std::map<std::tuple<Cycles, Count, Count>, Reservation>
      m_reservations;  ///< By cycle, chip and serial.
};

}  // namespace tilesim::hardware
