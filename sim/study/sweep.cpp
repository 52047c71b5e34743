#include "sim/study/sweep.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "sim/report/progress.hpp"
#include "sim/study/processes.hpp"

namespace tilesim::study {

bool needs_running(StudyFolder& folder, Count index) {
  const std::optional<Outcome> outcome = folder.outcome_of(index);
  return !outcome || outcome->status == Status::Error;
}

std::vector<Count> points_to_run(const Study& study, StudyFolder& folder, Shard shard) {
  const std::vector<Count> stored = folder.stored_points();
  std::vector<Count> points;
  for (Count index = shard.first; index < study.size(); index += shard.of) {
    if (!std::ranges::binary_search(stored, index) || needs_running(folder, index)) {
      points.push_back(index);
    }
  }
  return points;
}

void run_points(std::span<const Count> points, const StudyFolder& folder, Count jobs,
                std::ostream* terminal) {
  Processes processes;
  report::ProgressBar progress(terminal, std::ssize(points));
  auto next = points.begin();
  while (next != points.end() || processes.running() > 0) {
    for (; next != points.end() && processes.running() < jobs; ++next) {
      processes.start(*next, [&] { folder.run_and_store(*next); });
    }
    progress.show(next - points.begin() - processes.running());
    for (const Processes::ExitStatus& ending : processes.wait()) {
      if (!ending.failure.empty()) {
        folder.store(ending.task, {Status::Error, "its process " + ending.failure});
      }
    }
  }
}

bool visit_finished(const Study& study, StudyFolder& folder, Count index,
                    const PointVisitor& visit) {
  const std::optional<Outcome> outcome = folder.outcome_of(index);
  if (outcome) {
    const report::Json report =
        outcome->report.empty() ? report::Json() : report::Json::parse(outcome->report);
    visit({index, study.point(index), *outcome, report});
  }
  return outcome.has_value();
}

void for_each_finished(const Study& study, StudyFolder& folder, Shard shard,
                       const PointVisitor& visit) {
  for (const Count index : folder.stored_points()) {
    if (index % shard.of == shard.first) {
      visit_finished(study, folder, index, visit);
    }
  }
}

}  // namespace tilesim::study
