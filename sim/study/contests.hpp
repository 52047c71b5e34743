#pragma once

#include "sim/study/sweep.hpp"

namespace tilesim {

/// Compares the runs of points that fit, and differ only in one `plan_rank` or one `cost_model`.
class Contests {
 public:
  explicit Contests(const Study& study) : m_study(study) {}

  void add(const Finished& finished);

  /// How much slower the planner's choice runs than the best rank.
  Json regret() const;
  /// How many times faster the corrected model's plan runs than the vendor's.
  Json gain() const;

 private:
  struct Contest {
    Count first_point = 0;
    std::string label;
    std::map<Count, double> cycles{};  ///< By rank, or by CostModel. The default is 0.
  };

  /// Those over one key that have its default and another value, in the order of their points.
  std::vector<Contest> decided(const std::string& key) const;

  const Study& m_study;
  std::map<std::string, std::map<std::string, Contest>> m_contests;  ///< By key, then by the rest.
};

}  // namespace tilesim
