#pragma once

#include <ostream>

#include "sim/study/folder.hpp"

namespace tilesim::study {

/// One job's share of a study's points: every `of`-th, from `first`.
struct Shard {
  Count first = 0;
  Count of = 1;
};

/// Whether a point has no outcome yet, or an error.
bool needs_running(StudyFolder& folder, Count index);

/// The shard's points that need running.
std::vector<Count> points_to_run(const Study& study, StudyFolder& folder, Shard shard);

/// Runs each point in a process of its own, `jobs` at a time. After an Interruption, finished
/// points stay stored.
void run_points(std::span<const Count> points, const StudyFolder& folder, Count jobs,
                std::ostream* terminal);

/// A point that has ended. Its report is null if it was not simulated.
struct FinishedPoint {
  Count index = 0;
  const Point& point;
  const Outcome& outcome;
  const report::Json& report;
};

using PointVisitor = std::function<void(const FinishedPoint&)>;

/// Visits one point, and returns false if it has not finished.
bool visit_finished(const Study& study, StudyFolder& folder, Count index,
                    const PointVisitor& visit);

/// Visits the finished points in order, with only one report in memory at a time.
void for_each_finished(const Study& study, StudyFolder& folder, Shard shard,
                       const PointVisitor& visit);

}  // namespace tilesim::study
