#pragma once

#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "models/program/storage.hpp"

namespace tilesim {

/// A run-length encoded list of variables. The thousands of variables of a tensor are usually
/// consecutive, and so take one run.
class VariableList {
 public:
  struct Run {
    VariableId first{};
    Count count = 0;
    Count start = 0;  ///< The position of `first` in the list.

    bool operator==(const Run&) const = default;
  };

  VariableList() = default;
  explicit VariableList(std::span<const VariableId> variables);
  VariableList(VariableId first, Count count) { append(first, count); }

  Count size() const { return m_runs.empty() ? 0 : m_runs.back().start + m_runs.back().count; }
  std::span<const Run> runs() const { return {m_runs.data(), m_runs.size()}; }
  VariableId operator[](Count position) const;
  std::vector<VariableId> expanded() const;

  void append(VariableId first, Count count);
  /// Appends `count` variables of another list, from `start` on.
  void append(const VariableList& other, Count start, Count count);

  bool operator==(const VariableList&) const = default;

 private:
  const Run* run_at(Count position) const;

  boost::container::small_vector<Run, 1> m_runs;
};

/// Maps the variables that an action names to those that one of its statements works on, so that
/// the same vertices and messages can serve many tensors.
struct Binding {
  /// For each storage that the action names, the variables that replace its own.
  std::vector<VariableList> by_storage;

  VariableId operator()(VariableId named) const {
    return by_storage[index(storage_of(named))][position_in_storage(named)];
  }
  VariableList operator()(const VariableList& named) const;
};

}  // namespace tilesim
