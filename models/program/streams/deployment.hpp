#pragma once

#include <span>

#include "models/program/program.hpp"
#include "models/program/streams/stream.hpp"

namespace tilesim {

/// Everything that a system needs for a run: the programs, the replicas and the host's streams.
struct Deployment {
  std::span<const Program> programs;  ///< One for each chip of a replica.
  Count replicas = 1;
  std::span<const HostStream> streams{};
};

}  // namespace tilesim
