#include "sim/study/formulas.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

namespace tilesim::study {
namespace {

/// The sign of each Relation. `<=` comes before `<`, so that the longer is matched first.
constexpr auto relation_signs = std::to_array<std::string_view>({"<=", ">=", "==", "!=", "<", ">"});

/// The text with its quoted names blanked, so that no sign is found inside one.
std::string without_quoted(std::string text) {
  bool is_quoted = false;
  for (char& letter : text) {
    is_quoted = is_quoted != (letter == '\'');
    letter = is_quoted ? '_' : letter;
  }
  return text;
}

/// Whether the text starts with a bracket that closes only at its end.
bool is_bracketed(const std::string& text) {
  const std::string bare = without_quoted(text);
  Count depth = 0;
  const auto is_outside = [&](char letter) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    return depth == 0;
  };
  return bare.starts_with('(') && std::ranges::find_if(bare, is_outside) == bare.end() - 1;
}

/// The text without the `$( )` or the brackets around all of it.
std::string unwrapped(std::string text) {
  boost::algorithm::trim(text);
  const std::string rest = text.substr(text.starts_with('$') ? 1 : 0);
  return is_bracketed(rest) ? unwrapped(rest.substr(1, rest.size() - 2)) : text;
}

Formula formula_of(const input::Field& field, const std::string& text) {
  return {field.key(), field.path(), field.origin(), text, input::Arithmetic(field, text)};
}

/// The relation that holds when the sides change places.
Relation mirrored(Relation relation) {
  constexpr std::array mirrors{Relation::AtLeast, Relation::AtMost, Relation::Equal,
                               Relation::Unequal, Relation::Above,  Relation::Below};
  return mirrors.at(index(relation));
}

Constraint read_comparison(const input::Field& field, const std::string& text) {
  constexpr const char* sign_letters = "<>=!";
  const std::string bare = without_quoted(text);
  const std::size_t start = std::min(bare.find_first_of(sign_letters), bare.size());
  const auto* sign = std::ranges::find_if(relation_signs, [&](std::string_view own) {
    return std::string_view(bare).substr(start).starts_with(own);
  });
  if (sign == relation_signs.end() || bare.find_first_of("|?") != std::string::npos ||
      bare.find_first_of(sign_letters, start + sign->size()) != std::string::npos) {
    field.refuse(fmt::format("'{}' is not one comparison", text),
                 "compare two sides by <, <=, >, >=, == or !=, as in $(area.mm2 <= 830)");
  }
  Constraint constraint{text, formula_of(field, unwrapped(text.substr(0, start))),
                        id_at<Relation>(sign - relation_signs.begin()),
                        formula_of(field, unwrapped(text.substr(start + sign->size())))};
  if (constraint.left.arithmetic.names().empty()) {
    std::swap(constraint.left, constraint.right);
    constraint.relation = mirrored(constraint.relation);
  }
  if (constraint.left.arithmetic.names().empty()) {
    field.refuse(fmt::format("'{}' is the same at every point", text),
                 "name a figure, as in $(area.mm2 <= 830)");
  }
  return constraint;
}

}  // namespace

bool Constraint::holds(double left_value, double right_value) const {
  if (left_value == right_value) {
    return relation == Relation::AtMost || relation == Relation::AtLeast ||
           relation == Relation::Equal;
  }
  return relation == Relation::Unequal ||
         (left_value < right_value ? is_upper_limit() : is_lower_limit());
}

double Constraint::excess(double left_value, double right_value) const {
  constexpr double least_gap = 1e-9;  // Equal sides may still break a constraint.
  const double size = std::abs(left_value) + std::abs(right_value);
  const double gap = size > 0 ? std::abs(left_value - right_value) / size : 0;
  return holds(left_value, right_value) ? -gap : std::max(gap, least_gap);
}

Formula read_formula(const input::Field& field) {
  return formula_of(field, field.text());
}

std::optional<Objective> read_objective(const input::Field& study) {
  const std::optional<input::Field> least = study.find("minimize");
  const std::optional<input::Field> most = study.find("maximize");
  if (least && most) {
    most->refuse("the study has minimize too", "keep one, and limit the other under subject_to");
  }
  if (!least && !most) {
    return std::nullopt;
  }
  const input::Field& field = least ? *least : *most;
  Objective objective{read_formula(field), most.has_value()};
  if (objective.formula.arithmetic.names().empty()) {
    field.refuse("this is the same at every point", "name a figure, as in $(cycles)");
  }
  objective.formula.text = unwrapped(field.text());
  return objective;
}

std::vector<Constraint> read_constraints(const input::Field& field) {
  constexpr std::string_view conjunction = "&&";
  std::vector<Constraint> constraints;
  for (const input::Field& item : field.items()) {
    const std::string text = unwrapped(item.text());
    const std::string bare = without_quoted(text);
    for (std::size_t start = 0; start <= text.size();) {
      const std::size_t end = std::min(bare.find(conjunction, start), text.size());
      constraints.push_back(read_comparison(item, unwrapped(text.substr(start, end - start))));
      start = end + conjunction.size();
    }
  }
  return constraints;
}

}  // namespace tilesim::study
