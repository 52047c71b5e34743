#pragma once

#include "sim/run/result.hpp"

namespace tilesim::report {

/// Consecutive statements of one op.
struct OpRun {
  std::string_view op;
  hardware::Period time;
};

/// The statements that one tile set of one chip ran, in time order, up to where the trace was cut.
struct Track {
  Count chip = 0;
  std::string name;
  std::vector<hardware::StatementRun> statements{};
  std::vector<OpRun> ops{};
};

/// The tracks of a result, which must have details and must outlive them.
std::vector<Track> tracks_of(const run::Result& result);

/// Notes on what the trace's statements and movements leave out, apart from skipped turns.
std::vector<std::string> omissions_of(const run::Result& result);

}  // namespace tilesim::report
