#pragma once

#include <deque>

#include "models/hardware/loaded_program.hpp"
#include "models/hardware/profile.hpp"

namespace tilesim::hardware {

/// Fills a finished profile's counters: those of the run, of each chip and of each op.
///
/// While it runs, the hardware only counts how often each statement ran, since an action causes the
/// same events each time. Only work that varies is counted as it goes. `programs` are those of one
/// replica's chips.
void total_events(Profile& profile, const std::deque<LoadedProgram>& programs, Count replicas,
                  const Machine& machine);

}  // namespace tilesim::hardware
