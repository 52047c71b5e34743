#pragma once

#include <algorithm>
#include <span>

#include "models/program/variable.hpp"

namespace tilesim {

/// Leads from the variables that an action names to those that one of its steps works on.
class Binding {
 public:
  /// Each variable stands for itself.
  Binding() = default;
  /// `named` ascend.
  Binding(std::span<const VariableId> named, std::span<const VariableId> actual)
      : m_named(named), m_actual(actual) {}

  VariableId operator()(VariableId id) const {
    return m_named.empty() ? id : m_actual[std::ranges::lower_bound(m_named, id) - m_named.begin()];
  }

 private:
  std::span<const VariableId> m_named;
  std::span<const VariableId> m_actual;
};

}  // namespace tilesim
