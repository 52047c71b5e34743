#pragma once

#include <tlm>

#include "models/core/units.hpp"
#include "models/program/medium.hpp"

namespace tilesim::hardware {

/// The TLM extension that every transaction carries: who asks for what, and its size.
struct Request final : tlm::tlm_extension<Request> {
  Medium medium{};
  Count chip = 0;  ///< The chip's number in the whole system.
  Count replica = 0;
  Count resource = 0;       ///< The host's stream, the slot in remote memory, or the other chip.
  Count serial = 0;         ///< Counts a port's requests.
  Bytes bytes;              ///< The size on the wire.
  Cycles least_cycles;      ///< The least time that the tiles' ports and a gateway's packets allow.
  Count sending_tiles = 0;  ///< Over a link, each sends its own packet.

  // Over a link, the response gives these for both chips together.
  Cycles arrived;  ///< When the last tile reached the sync.
  Cycles began;    ///< When the sync was released.

  static Request& of(tlm::tlm_generic_payload& payload) {
    return *payload.get_extension<Request>();
  }
  tlm::tlm_extension_base* clone() const override { return new Request(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const Request&>(other);
  }
};

}  // namespace tilesim::hardware
