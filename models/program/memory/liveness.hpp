#pragma once

#include <algorithm>
#include <vector>

#include "models/program/program.hpp"

namespace tilesim {

/// The first and last moments at which a storage needs its room, both included. Moment 0 is
/// before the program, and each statement of its text is one more.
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
};

enum class Tenancy : std::uint8_t {
  Shared,
  Alone,  ///< As if each op had the chip to itself: nothing waits for it, or is kept after it.
};

/// What is live on entering a loop and used inside survives the whole loop. A function's statements
/// have the moments of its first call, and whatever lives across a later call is live then too.
Liveness find_liveness(const Program& program, Tenancy tenancy = Tenancy::Shared);

}  // namespace tilesim
