#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "models/program/transfer.hpp"

namespace tilesim {

/// A buffer that the upstream lends and still owns. It is empty when only timing is simulated.
using HostBuffer = std::span<std::byte>;

/// The source and sink of the host's streams. It serves all replicas in one sequence, and never
/// learns which replica a buffer is for.
class Upstream {
 public:
  virtual ~Upstream() = default;

  /// Lends the next input buffer. It may refuse a prefetch, but not a demand.
  virtual std::optional<HostBuffer> in(Count stream, bool prefetch) = 0;
  /// Takes back the oldest input buffer that it lent.
  virtual void in_complete(Count stream) = 0;

  /// Lends the next buffer to write to. It may not refuse.
  virtual std::optional<HostBuffer> out(Count stream) = 0;
  /// The oldest output buffer that it lent has been written.
  virtual void out_complete(Count stream) = 0;
};

/// The settings of a stream, which carries one tensor between the host and every replica.
struct HostStream {
  Direction direction{};
  bool is_broadcast = false;  ///< All replicas read one buffer.
  Count cap = 0;              ///< The number of buffers per replica in one run.
  /// The number of buffers that the host fetches before they are asked for.
  Count prefetch_depth = 0;
};

}  // namespace tilesim
