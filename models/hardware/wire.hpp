#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "models/hardware/sockets.hpp"

namespace tilesim {

/// One direction of a chip link. It carries one movement at a time, in the order in which they ask,
/// and those of one cycle in the order of their chips.
class Wire {
 public:
  explicit Wire(Timeline& timeline) : m_timeline(timeline) {}

  /// `on_grant` is told, in the next cycle, when the movement starts. It takes a cycle at least.
  void claim(const Request& request, Cycles duration, std::function<void(Cycles)> on_grant);

 private:
  struct Claim {
    Cycles duration;
    std::function<void(Cycles)> on_grant;
  };

  void grant_earlier_claims();

  Timeline& m_timeline;
  Cycles m_free;
  std::map<std::tuple<Cycles, Count, Count>, Claim> m_claims;  ///< By cycle, chip and serial.
};

}  // namespace tilesim
