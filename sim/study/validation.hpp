#pragma once

#include "sim/study/statistics.hpp"
#include "sim/study/sweep.hpp"

namespace tilesim {

/// Gathers a study's points into the errors of the estimate against the simulation, of both against
/// the measurements, and the planner's regret. docs/studies.md defines the figures.
class Validation {
 public:
  explicit Validation(const Study& study) : m_study(study) {}

  void add(const Finished& finished);

  /// Why the simulation misses the study's tolerance, if it has one and does.
  std::optional<std::string> failure() const;

  Json document() const;
  std::string page() const;

 private:
  /// Estimates, against the simulation.
  struct Group {
    std::vector<Trial> trials;
    std::map<std::string, std::vector<Trial>> phases;
  };

  struct Measured {
    Count point = 0;
    std::string label;
    Measurement measurement;
    std::optional<double> simulated;
    std::optional<double> estimated;
  };

  /// Points that differ only in one `plan_rank`.
  struct Contest {
    Count first_point = 0;
    std::string label;
    std::map<Count, double> cycles{};  ///< By rank.
  };

  struct Dot {
    Count point = 0;
    std::string name;
    std::string kind;
    Trial trial;
  };

  void add_op(Count point, const Json& op, const std::string& kind);
  void add_contests(const Finished& finished);
  std::vector<Trial> measured_trials(std::optional<double> Measured::* side) const;
  Json measured_json() const;
  Json regret_json() const;

  const Study& m_study;
  std::array<Count, status_names.size()> m_statuses{};
  std::vector<Trial> m_all_ops;
  std::map<std::string, Group> m_by_kind;
  std::map<std::string, Group> m_by_name;
  std::vector<Dot> m_dots;
  std::vector<Measured> m_measured;
  std::map<std::string, std::map<std::string, Contest>> m_contests;  ///< By key, then by the rest.
};

/// A validation's document, for a terminal.
std::string validation_text(const Json& document);

}  // namespace tilesim
