#pragma once

#include <map>

#include "models/program/streams/deployment.hpp"

namespace tilesim::hardware {

/// Where each stream's buffer lies in the host, and each slot in remote memory.
///
/// The two are separate address spaces, each packed from 0. Every replica has its own copy of a
/// buffer or slot, except that all read one buffer of a broadcast stream. Attached memory is a
/// space for each chip, which holds only the slots that the chip uses.
class AddressMap {
 public:
  AddressMap(const Deployment& deployment, bool is_attached);

  /// The address of a stream's buffer or a slot. It is 0 for a chip link, which has no addresses.
  /// `chip` counts within the replica.
  Count address_of(Medium medium, Count resource, Count replica, Count chip) const;

 private:
  /// A medium, and the chip that has it to itself, or else 0.
  using Space = std::pair<Medium, Count>;
  using Resource = std::pair<Space, Count>;

  struct Range {
    Count base = 0;
    Count replica_stride = 0;
  };

  bool is_of_one_chip(Medium medium) const { return m_is_attached && medium == Medium::Remote; }
  Space space_of(Medium medium, Count chip) const {
    return {medium, is_of_one_chip(medium) ? chip : 0};
  }
  std::map<Resource, Bytes> resource_sizes(std::span<const Program> programs) const;

  bool m_is_attached;
  std::map<Resource, Range> m_ranges;
};

}  // namespace tilesim::hardware
