#pragma once

#include <map>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// The params of one file, and their substitution into its text.
class Params {
 public:
  /// `given` maps some of the document's params to other values. A param may use any others.
  Params(const Field& document, const Setting& given);

  /// Replaces `$name` and `$(arithmetic)` in every value.
  void substitute(Setting& setting) const;

  /// The params whose values are numbers.
  std::map<std::string, double> numbers() const;

 private:
  std::string expanded(const Field& field) const;
  const Setting& value_of(const Field& field, const std::string& name) const;
  std::string computed(const Field& field, std::string_view expression) const;

  std::map<std::string, Setting> m_written;  ///< The values as written, before substitution.
  // A value is worked out when it is first used, so the order of declaration does not matter.
  mutable std::map<std::string, Setting> m_values;
  mutable std::vector<std::string> m_in_progress;
};

}  // namespace tilesim::input
