#include "sim/study/calibration/trials.hpp"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/report/output_files.hpp"
#include "sim/report/progress.hpp"
#include "sim/study/machine_figures.hpp"
#include "sim/study/report_paths.hpp"
#include "sim/study/sweep.hpp"

namespace tilesim::study {

Choice overrides_for(const FittedKeys& keys, const KeyValues& values) {
  Choice choice;
  Machine machine;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i]->set(machine, values[i]);
    choice.push_back({study_key_of(*keys[i]),
                      input::Setting::scalar(keys[i]->text(machine), Origin::of("--fit"))});
  }
  return choice;
}

/// A study with one axis, whose points are these runs.
Study MachineTrials::study_of(std::span<const RunKey> runs) const {
  SweepAxis axis;
  for (const auto& [machine, point] : runs) {
    Choice& choice = axis.choices.emplace_back(overrides_for(m_keys, machine));
    const std::vector<Count> choices = m_study.choices_of(point);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      std::ranges::copy(m_study.axes[i].choices[choices[i]], std::back_inserter(choice));
    }
  }
  return {.file = m_study.file, .common = m_study.common, .axes = {std::move(axis)}};
}

void MachineTrials::run(std::span<const KeyValues> machines, std::span<const Count> points) {
  std::set<RunKey> missing;
  for (const KeyValues& machine : machines) {
    for (const Count point : points) {
      if (!m_runs.contains({machine, point})) {
        missing.emplace(machine, point);
      }
    }
  }
  if (missing.empty()) {
    return;
  }
  report::ProgressBar progress(m_terminal, std::ssize(missing));
  progress.draw(fmt::format("Fitting: {} so far", counted(run_count(), "run")));
  const std::vector<RunKey> runs(missing.begin(), missing.end());
  const Study batch = study_of(runs);
  const report::TemporaryFolder scratch;
  StudyFolder folder(scratch.path(), batch);
  run_points(points_to_run(batch, folder, {}), folder, m_jobs, nullptr);
  for_each_finished(batch, folder, {}, [&](const FinishedPoint& finished) {
    Run result{finished.outcome.status, finished.outcome.reason};
    for (const Measurement& measurement : finished.point.measurements()) {
      result.figures.push_back(figure_at(finished.report, measurement.path));
    }
    m_runs.emplace(runs[finished.index], std::move(result));
    missing.erase(runs[finished.index]);
  });
  if (!missing.empty()) {
    throw InputError("its files changed while it ran", "run it again");
  }
}

}  // namespace tilesim::study
