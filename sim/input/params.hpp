#pragma once

#include <map>

#include "models/settings/field.hpp"

namespace tilesim {

/// The values of one file's params, and what they make of its text.
class Params {
 public:
  /// `given` maps some of the document's params to other values. Each of the rest may use those
  /// declared before it.
  Params(const Field& document, const Setting& given);

  /// Replaces `$name` and `$(arithmetic)` in every value.
  void substitute(Setting& setting) const;

  /// Those whose values are numbers.
  std::map<std::string, double> numbers() const;

 private:
  std::string expanded(const Field& field) const;
  const Setting& value_of(const Field& field, const std::string& name) const;
  std::string computed(const Field& field, std::string_view expression) const;

  std::map<std::string, Setting> m_values;
};

}  // namespace tilesim
