#pragma once

#include <map>

#include "models/program/streams/deployment.hpp"

namespace tilesim::hardware {

/// Where each stream's buffer lies in the host, and each slot in remote memory.
///
/// The two are separate address spaces, each packed from 0. Every replica has its own copy of a
/// buffer or slot, except that all read one buffer of a broadcast stream.
class AddressMap {
 public:
  explicit AddressMap(const Deployment& deployment);

  /// The address of a stream's buffer or a slot. It is 0 for a chip link, which has no addresses.
  Count address_of(Medium medium, Count resource, Count replica) const;

 private:
  struct Range {
    Count base = 0;
    Count replica_stride = 0;
  };

  std::map<std::pair<Medium, Count>, Range> m_ranges;
};

}  // namespace tilesim::hardware
