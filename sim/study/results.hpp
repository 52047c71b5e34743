#pragma once

#include "sim/study/sweep.hpp"

namespace tilesim::study {

/// The two costs of a run that a Pareto front trades against each other.
struct Cost {
  double seconds = 0;
  double other = 0;  ///< Its memory, area or energy.
};

/// For each cost, whether it is Pareto-optimal: no other is as good in both ways and better in one.
std::vector<bool> pareto_front(std::span<const Cost> costs);

/// The table of a study: a row for each point that has ended.
class Results {
 public:
  explicit Results(const Study& study) : m_study(study) {}

  void add(const FinishedPoint& finished);

  Count size() const { return std::ssize(m_rows); }
  Count count_of(Status status) const { return std::ranges::count(m_rows, status, &Row::status); }
  bool has_only_input_errors() const { return m_has_only_input_errors; }

  std::string csv() const;
  /// The text of results.html. `search` is the document of the search that chose the points, or
  /// null.
  std::string page(const report::Json& search) const;

  /// A table for the terminal: the first rows, without reasons or tile states.
  std::string table() const;
  /// A count of the points by status, as in "6 points: 5 ok, 1 does_not_fit".
  std::string tally() const;
  /// A line on the points whose reports have notes, with the first. Empty if none has.
  std::string notes_line() const;
  /// The first errors, and the columns that have no value anywhere.
  std::vector<std::string> complaints() const;

 private:
  struct Row {
    Count index = 0;
    Status status{};
    std::vector<std::string> cells;  ///< A cell for each column. Empty where there is no value.
    std::string digest{};  ///< The digest of its report, as JSON. Empty if the page has none.
  };

  std::vector<std::string> header() const;
  std::size_t column_of(std::string_view name) const;
  /// The points on the Pareto front of time against another column.
  std::vector<Count> front_against(std::string_view cost) const;

  const Study& m_study;
  std::vector<Row> m_rows;
  std::vector<Count> m_noted;  ///< The points whose reports have notes.
  std::string m_first_note;
  bool m_has_only_input_errors = true;
};

}  // namespace tilesim::study
