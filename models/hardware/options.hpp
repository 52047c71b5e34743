#pragma once

#include "models/hardware/decoder.hpp"
#include "models/hardware/recorder.hpp"
#include "models/program/streams/stream.hpp"

namespace tilesim::hardware {

struct HardwareOptions {
  /// One memory map per program. If they are given, the tiles get memories and compute values.
  std::span<const MemoryMap> memory_maps{};
  /// The source of the host's inputs and the sink of its outputs, when values are computed.
  Upstream* upstream = nullptr;

  /// An optional recorder of events. Its trace is complete once the profile has been read.
  Recorder* recorder = nullptr;

  /// Without its own host, the system needs a model bound to each `host_socket`.
  bool has_own_host = true;

  /// Without its own attached memory, the system needs a model bound to each `memory_socket`.
  bool has_own_memory = true;

  /// A decoder that has already seen the programs' actions. It is required after `release_code`.
  Decoder* decoder = nullptr;

  /// The order in which tiles are built, if not ascending. No result may depend on it.
  std::vector<TileId> build_order{};
};

}  // namespace tilesim::hardware
