#pragma once

#include <ostream>

#include "sim/input/machine/keys.hpp"
#include "sim/study/calibration/problem.hpp"
#include "sim/study/outcome.hpp"

namespace tilesim::study {

using FittedKeys = std::vector<const input::MachineKey*>;

/// The overrides that give the keys these values.
Choice overrides_for(const FittedKeys& keys, const KeyValues& values);

/// Runs a study's points on trial machines, each in a process of its own, and remembers their
/// figures.
class MachineTrials {
 public:
  struct Run {
    Status status{};
    std::string reason{};
    std::vector<std::optional<double>> figures{};  ///< For each of the point's measurements.
  };

  MachineTrials(const Study& study, FittedKeys keys, Count jobs, std::ostream* terminal)
      : m_study(study), m_keys(std::move(keys)), m_jobs(jobs), m_terminal(terminal) {}

  /// Runs each of the points on each of the machines, unless it has already.
  void run(std::span<const KeyValues> machines, std::span<const Count> points);

  const Run& result_of(const KeyValues& machine, Count point) const {
    return m_runs.at({machine, point});
  }

  Count run_count() const { return std::ssize(m_runs); }

 private:
  using RunKey = std::pair<KeyValues, Count>;

  Study study_of(std::span<const RunKey> runs) const;

  const Study& m_study;
  FittedKeys m_keys;
  Count m_jobs;
  std::ostream* m_terminal;
  std::map<RunKey, Run> m_runs;
};

}  // namespace tilesim::study
