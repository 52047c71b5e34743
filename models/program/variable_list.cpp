#include "models/program/variable_list.hpp"

#include <algorithm>

#include "models/core/errors.hpp"

namespace tilesim {
namespace {

VariableId advanced(VariableId variable, Count places) {
  return id_at<VariableId>(index(variable) + places);
}

}  // namespace

VariableList::VariableList(std::span<const VariableId> variables) {
  for (const VariableId variable : variables) {
    append(variable, 1);
  }
}

const VariableList::Run* VariableList::run_at(Count position) const {
  ensure(position >= 0 && position < size(), "a list of variables has no such position");
  return &*std::prev(std::ranges::upper_bound(runs(), position, {}, &Run::start));
}

VariableId VariableList::operator[](Count position) const {
  const Run& run = *run_at(position);
  return advanced(run.first, position - run.start);
}

std::vector<VariableId> VariableList::expanded() const {
  std::vector<VariableId> variables;
  variables.reserve(size());
  for (const Run& run : m_runs) {
    for (Count i = 0; i < run.count; ++i) {
      variables.push_back(advanced(run.first, i));
    }
  }
  return variables;
}

void VariableList::append(VariableId first, Count count) {
  if (!m_runs.empty() && advanced(m_runs.back().first, m_runs.back().count) == first) {
    m_runs.back().count += count;
  } else if (count > 0) {
    m_runs.push_back({first, count, size()});
  }
}

void VariableList::append(const VariableList& other, Count start, Count count) {
  for (const Count end = start + count; start < end;) {
    const Run& run = *other.run_at(start);
    const Count taken = std::min(end, run.start + run.count) - start;
    append(advanced(run.first, start - run.start), taken);
    start += taken;
  }
}

VariableList Binding::operator()(const VariableList& named) const {
  VariableList actual;
  for (const VariableList::Run& run : named.runs()) {
    actual.append(by_storage[index(storage_of(run.first))], position_in_storage(run.first),
                  run.count);
  }
  return actual;
}

}  // namespace tilesim
