#pragma once

#include "sim/study/sweep.hpp"

namespace tilesim::study {

struct SearchOptions {
  Count budget = 1;  ///< The most points to run, with those that an earlier run has stored.
  Count seed = 0;
  Count jobs = 1;
};

enum class SearchEnding : std::uint8_t { BudgetSpent, NoPointLeft, Interrupted };

struct SearchLog {
  std::vector<Count> points{};  ///< In the order in which they were chosen.
  Count reused = 0;             ///< How many of them an earlier run had stored.
  SearchEnding ending{};
};

/// A third of the points, within limits that suit both small and vast studies.
Count default_budget(const Study& study);

/// Runs the points that a Proposer chooses, but for those that the folder has already.
SearchLog run_search(const Study& study, StudyFolder& folder, const SearchOptions& options,
                     std::ostream* terminal);

}  // namespace tilesim::study
