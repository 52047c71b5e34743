#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "models/machine/machine.hpp"
#include "models/program/exchange.hpp"

namespace tilesim::fabric {

/// The interface to the network between one chip's tiles, for the compiler and the hardware. Only
/// its implementations read the machine's `exchange` keys, so a new kind of network needs only a
/// new implementation.
class Fabric {
 public:
  virtual ~Fabric() = default;

  // The next two methods are for lowering.

  /// Whether strided data in runs of this size can be sent directly, without packing.
  virtual bool sends_runs_of(Bytes run) const = 0;
  /// Puts the messages in the order in which they should be sent.
  virtual void order(Exchange& exchange) const = 0;

  // The next method is for the hardware.

  /// For each tile, the cycles from the sync's release until it has sent or received its last word.
  /// Empty for a tile with no traffic.
  virtual std::vector<std::optional<Cycles>> time(const Exchange& exchange) const = 0;

  // The remaining methods are for planners.

  /// The bytes that one tile's port moves in a cycle.
  virtual Bytes port_width() const = 0;
  /// The factor by which a multicast is quicker when it goes to an even number of neighbouring
  /// tiles.
  virtual Count neighbour_speedup() const = 0;
  virtual Cycles latency(TileId from, TileId to) const = 0;
  virtual Cycles longest_latency() const = 0;

  /// The cycles that `bytes` take to pass through one tile's port.
  Cycles streaming(Bytes bytes) const {
    return Cycles(ceil_div(bytes.count(), port_width().count()));
  }
  /// The size of a plain message that would hold a port as long as this multicast does, if the
  /// multicast reaches whole pairs of tiles.
  Bytes multicast_load(Bytes bytes) const {
    const bool is_aligned = bytes.count() % vector_word_bytes == 0;
    return is_aligned ? Bytes(bytes.count() / neighbour_speedup()) : bytes;
  }
};

/// The machine's fabric, which is cheap to make and safe to share between threads. The machine must
/// outlive it.
std::unique_ptr<const Fabric> make_fabric(const Machine& machine);

}  // namespace tilesim::fabric
