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
  std::vector<std::optional<StatementId>> statements{};  ///< By moment.
  /// Storages that take over another's memory, and so count as unused. Its lifetime covers theirs.
  std::map<StorageId, StorageId> lies_in{};
};

/// Whether ops share the chip's memory, or each is measured in isolation.
enum class MemorySharing : std::uint8_t {
  Shared,
  Alone,  ///< As if each op had the chip to itself: nothing is live before or after its op.
};

/// Finds each storage's lifetime. A storage that is live on entering a loop, and used inside, stays
/// live for the whole loop. A function's statements have the moments of its first call, so whatever
/// is live across a later call is made live at those moments too. Such storages would then all be
/// live together, so those that are alike and come one after another share their memory.
Liveness find_liveness(const Program& program, MemorySharing sharing = MemorySharing::Shared);

}  // namespace tilesim
