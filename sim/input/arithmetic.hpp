#pragma once

#include <functional>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// An expression of numbers and names, with + - * / ^, ceil, floor, min, max and sqrt. A name may
/// have dots, and parts in single quotes: `ops.'bert/0/up'.cycles`.
class Arithmetic {
 public:
  /// Throws an InputError at `field` if the expression cannot be parsed.
  Arithmetic(const Field& field, std::string_view expression);

  /// The names that the expression uses, without their quotes.
  const std::vector<std::string>& names() const { return m_names; }

  double evaluate(const std::function<double(const std::string&)>& value_of) const;

 private:
  std::string m_expression;  ///< The expression, with a muParser variable in place of each name.
  std::vector<std::string> m_names;
};

}  // namespace tilesim::input
