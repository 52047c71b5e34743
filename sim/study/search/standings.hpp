#pragma once

#include "sim/study/search/observation.hpp"
#include "sim/study/search/search.hpp"

namespace tilesim::study {

inline constexpr int search_version = 1;

/// Gathers the points that a search ran into the best and the front. docs/studies.md defines the
/// document.
class Standings {
 public:
  explicit Standings(const Study& study);

  void add(const FinishedPoint& finished);

  report::Json document(const SearchOptions& options, const SearchLog& log) const;

 private:
  /// A figure that the objective is traded against.
  struct TradedFigure {
    Formula formula;
    bool is_less_better = true;
  };

  struct Entry {
    Observation seen;
    Status status{};
    std::vector<double> traded{};  ///< Of a feasible point only.
    std::vector<std::string> notes{};
  };

  bool dominates(const Entry& a, const Entry& b) const;
  /// The feasible points that no other beats in one figure and equals in the rest, best first.
  std::vector<const Entry*> front() const;
  report::Json value_json(const Entry& entry) const;
  report::Json entry_json(const Entry& entry) const;

  const Study& m_study;
  std::vector<TradedFigure> m_traded;
  std::map<Count, Entry> m_entries;  ///< By point.
};

/// A search's document, for a terminal.
std::string search_text(const report::Json& document);

}  // namespace tilesim::study
