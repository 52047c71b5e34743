#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "models/program/program.hpp"

namespace tilesim {

/// The first and last moments, inclusive, at which a storage needs its memory. Moments number the
/// statements in program order, and moment 0 is before the first.
struct Lifetime {
  Count first = INT64_MAX;
  Count last = -1;

  bool is_used() const { return first <= last; }
  bool contains(Count moment) const { return first <= moment && moment <= last; }
  void include(Count moment) {
    first = std::min(first, moment);
    last = std::max(last, moment);
  }
  bool operator==(const Lifetime&) const = default;
};

struct Liveness {
  std::vector<Lifetime> of_storages;
  Lifetime whole_program;
  /// The statement of each moment, if it has one.
  std::vector<std::optional<StatementId>> statements{};
  /// The storages that take over another's memory, each with that other storage. They count as
  /// unused, and the other's lifetime covers theirs.
  std::map<StorageId, StorageId> lies_in{};
};

/// Whether ops share the chip's memory, or each is measured in isolation.
enum class MemorySharing : std::uint8_t {
  Shared,
  Alone,  ///< As if each op had the chip to itself: nothing is live before or after its op.
};

/// Finds each storage's lifetime. A storage that is live on entering a loop, and is used inside it,
/// stays live for the whole loop.
///
/// A function's statements have the moments of its first call. So a storage that is live across a
/// later call is made live at those moments too. All such storages would then be live together, so
/// those that have the same variables and really follow one another share their memory.
Liveness find_liveness(const Program& program, MemorySharing sharing = MemorySharing::Shared);

}  // namespace tilesim
