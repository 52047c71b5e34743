#pragma once

#include <array>
#include <string>
#include <vector>

#include "models/program/program.hpp"

namespace tilesim::compiler {

struct PhaseCycles {
  std::string name;
  Cycles cycles;

  bool operator==(const PhaseCycles&) const = default;
};

/// An op's cycles, divided in two ways: by phase, and by activity.
class Breakdown {
 public:
  void add(const std::string& phase, Activity activity, Cycles cycles);

  /// Adds `times` copies of `other`, with `prefix` before the names of its phases.
  void add(const Breakdown& other, Count times = 1, const std::string& prefix = {});
  /// Adds a phase with no cycles, so that reports still list it.
  void mention(const std::string& phase) { add(phase, Activity::Kernels, Cycles(0)); }

  Cycles total() const;
  Cycles of(Activity activity) const;
  Cycles of(const std::string& phase) const;
  Cycles of(const std::string& phase, Activity activity) const;

  /// The cycles of each phase, in the order in which the phases were first added.
  std::vector<PhaseCycles> phases() const;

  /// The part of these cycles from the fraction `begin / whole` to `end / whole`. It is rounded so
  /// that adjacent shares add up exactly.
  Breakdown share(Count begin, Count end, Count whole) const;

 private:
  struct Phase {
    std::string name;
    std::array<Cycles, activity_count> cycles{};
  };

  std::vector<Phase> m_phases;
};

}  // namespace tilesim::compiler
