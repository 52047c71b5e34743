#pragma once

#include <array>
#include <string>
#include <vector>

#include "models/program/program.hpp"

namespace tilesim {

struct PhaseCycles {
  std::string name;
  Cycles cycles;

  bool operator==(const PhaseCycles&) const = default;
};

/// An op's cycles, divided in two ways: by phase, and by activity.
class Breakdown {
 public:
  void add(const std::string& phase, Activity activity, Cycles cycles);

  /// `prefix` goes before the names of its phases.
  void add(const Breakdown& other, Count times = 1, const std::string& prefix = {});
  /// Lists a phase, at no cost.
  void mention(const std::string& phase) { add(phase, Activity::Kernels, Cycles(0)); }

  Cycles total() const;
  Cycles of(Activity activity) const;
  Cycles of(const std::string& phase) const;

  /// In the order of their first mention.
  std::vector<PhaseCycles> phases() const;

  /// The share that falls between `begin` and `end` of `whole`. Adjoining shares add up exactly.
  Breakdown share(Count begin, Count end, Count whole) const;

 private:
  struct Phase {
    std::string name;
    std::array<Cycles, activity_count> cycles{};
  };

  std::vector<Phase> m_phases;
};

}  // namespace tilesim
