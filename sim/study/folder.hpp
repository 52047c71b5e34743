#pragma once

#include "sim/study/outcome.hpp"

namespace tilesim::study {

/// A study's results on disk. `points/INDEX` holds a point's `report.json`, and a `point.json` that
/// is written last and says what it was made from. Processes may work on different points at once.
class StudyFolder {
 public:
  StudyFolder(std::filesystem::path path, const Study& study);

  const std::filesystem::path& path() const { return m_path; }

  /// Matches stored results to an edited study. Each moves to its point's new index, or else to
  /// `retired`, from where a later edit may bring it back.
  void realign() const;

  /// The two halves of `realign`, for a search, whose points are too many to visit. The first
  /// retires each stored result that no longer matches its index. The second brings back a retired
  /// result that matches one point.
  void retire_outdated() const;
  void restore_retired(Count index) const;

  /// The indices under which anything is stored, in order. In a large study, one listing is far
  /// quicker than looking for each point.
  std::vector<Count> stored_points() const;

  /// A point's stored outcome. Empty if there is none, or if the point, a file that it read or the
  /// program has changed.
  std::optional<Outcome> outcome_of(Count index);

  /// Runs a point and stores its outcome. Call it in a process of its own, since it records every
  /// file that the process reads.
  void run_and_store(Count index) const;

  void store(Count index, const Outcome& outcome) const { store(index, outcome, {}); }

  /// Removes what a point has stored.
  void forget(Count index) const;

 private:
  /// A fingerprint of each file, by its absolute path.
  using Stamps = std::map<std::string, std::string>;

  void store(Count index, const Outcome& outcome, const Stamps& inputs) const;
  std::filesystem::path folder_of(Count index) const;
  std::string signature_of(Count index) const;
  bool are_unchanged(const Stamps& inputs);

  std::filesystem::path m_path;
  const Study& m_study;
  std::string m_program_stamp;
  Stamps m_known_stamps;
};

}  // namespace tilesim::study
