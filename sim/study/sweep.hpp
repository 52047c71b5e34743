#pragma once

#include <ostream>

#include "sim/study/folder.hpp"

namespace tilesim {

/// Every `of`-th point, from `first`.
struct Shard {
  Count first = 0;
  Count of = 1;
};

/// Those of the shard that have no outcome, or an error.
std::vector<Count> points_to_run(const Study& study, StudyFolder& folder, Shard shard);

/// Runs each in a process of its own, `jobs` at a time. An Interruption leaves those that ended.
void run_points(std::span<const Count> points, const StudyFolder& folder, Count jobs,
                std::ostream* terminal);

/// A point that has ended. Its report is null if it was not simulated.
struct Finished {
  Count index = 0;
  const Point& point;
  const Outcome& outcome;
  const Json& report;
};

/// In order, and with one in memory at a time.
void for_each_finished(const Study& study, StudyFolder& folder, Shard shard,
                       const std::function<void(const Finished&)>& visit);

}  // namespace tilesim
