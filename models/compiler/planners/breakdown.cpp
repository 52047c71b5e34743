#include "models/compiler/planners/breakdown.hpp"

#include <algorithm>
#include <numeric>

namespace tilesim::compiler {

void Breakdown::add(const std::string& phase, Activity activity, Cycles cycles) {
  auto found = std::ranges::find(m_phases, phase, &Phase::name);
  if (found == m_phases.end()) {
    found = m_phases.insert(found, {phase});
  }
  found->cycles.at(index(activity)) += cycles;
}

void Breakdown::add(const Breakdown& other, Count times, const std::string& prefix) {
  for (const Phase& phase : other.m_phases) {
    for (Count activity = 0; activity < activity_count; ++activity) {
      add(prefix + phase.name, id_at<Activity>(activity), phase.cycles.at(activity) * times);
    }
  }
}

Cycles Breakdown::total() const {
  Cycles sum;
  for (Count activity = 0; activity < activity_count; ++activity) {
    sum += of(id_at<Activity>(activity));
  }
  return sum;
}

Cycles Breakdown::of(Activity activity) const {
  Cycles sum;
  for (const Phase& phase : m_phases) {
    sum += phase.cycles.at(index(activity));
  }
  return sum;
}

Cycles Breakdown::of(const std::string& phase) const {
  const auto found = std::ranges::find(m_phases, phase, &Phase::name);
  if (found == m_phases.end()) {
    return Cycles(0);
  }
  return std::accumulate(found->cycles.begin(), found->cycles.end(), Cycles(0));
}

Cycles Breakdown::of(const std::string& phase, Activity activity) const {
  const auto found = std::ranges::find(m_phases, phase, &Phase::name);
  return found == m_phases.end() ? Cycles(0) : found->cycles.at(index(activity));
}

std::vector<PhaseCycles> Breakdown::phases() const {
  std::vector<PhaseCycles> phases;
  phases.reserve(m_phases.size());
  for (const Phase& phase : m_phases) {
    phases.push_back({phase.name, of(phase.name)});
  }
  return phases;
}

Breakdown Breakdown::share(Count begin, Count end, Count whole) const {
  Breakdown part = *this;
  for (Phase& phase : part.m_phases) {
    for (Cycles& cycles : phase.cycles) {
      cycles = Cycles(scaled(cycles.count(), end, whole) - scaled(cycles.count(), begin, whole));
    }
  }
  return part;
}

}  // namespace tilesim::compiler
