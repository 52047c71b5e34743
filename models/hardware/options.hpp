#pragma once

#include "models/hardware/decoder.hpp"
#include "models/hardware/recorder.hpp"
#include "models/program/streams/stream.hpp"

namespace tilesim {

struct HardwareOptions {
  /// One per program. They give the tiles memories, so that values are computed.
  std::span<const MemoryMap> memory_maps{};
  /// With values, what feeds the host's streams and takes its outputs.
  Upstream* upstream = nullptr;

  /// Is told what happens when. Its trace is whole once the profile has been read.
  Recorder* recorder = nullptr;

  /// Without its own host, the system needs a model bound to each `host_socket`.
  bool has_own_host = true;

  /// Has decoded the programs' actions already, if their code has been released.
  Decoder* decoder = nullptr;

  /// The order in which tiles are built, if not ascending. No result may depend on it.
  std::vector<TileId> build_order{};
};

}  // namespace tilesim
