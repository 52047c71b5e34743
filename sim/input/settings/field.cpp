#include "sim/input/settings/field.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

namespace tilesim::input {

std::optional<long double> parse_number(std::string_view text) {
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  // Most numbers are whole, and those parse many times quicker so.
  const char* const last = text.data() + text.size();
  if (std::uint64_t whole = 0;
      std::from_chars(text.data(), last, whole) == std::from_chars_result{last, {}}) {
    return whole;
  }
  const std::string lower = boost::algorithm::to_lower_copy(std::string(text));
  if (lower == ".inf" || lower == "-.inf") {
    return lower == ".inf" ? HUGE_VALL : -HUGE_VALL;
  }
  if (lower == ".nan") {
    return std::nanl("");
  }
  long double value = 0;
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

void Field::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError(origin(), m_path.empty() ? problem : m_path + ": " + problem, remedy);
}

void Field::require_map() const {
  if (!is_map()) {
    refuse("expected keys with values", "write each as 'key: value', with a space after the colon");
  }
}

Field Field::entry(const Setting& child) const {
  return {child, m_path.empty() ? child.key : m_path + "." + child.key};
}

void Field::allow_only(const Words& keys) const {
  require_map();
  for (const Setting& child : m_setting->children) {
    if (std::ranges::find(keys, child.key) == keys.end()) {
      const bool lacks_space = child.key.find(':') != std::string::npos;
      entry(child).refuse(
          "unknown key", lacks_space ? "put a space after the colon" : suggestion(child.key, keys));
    }
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  require_map();
  const Setting* child = m_setting->find(key);
  if (child == nullptr || child->kind == Setting::Kind::Null) {
    return std::nullopt;
  }
  return entry(*child);
}

Field Field::require(std::string_view key, const std::string& remedy) const {
  std::optional<Field> found = find(key);
  if (!found) {
    refuse(fmt::format("'{}' is missing", key), remedy);
  }
  return std::move(*found);
}

std::vector<Field> Field::entries() const {
  require_map();
  std::vector<Field> fields;
  fields.reserve(m_setting->children.size());
  for (const Setting& child : m_setting->children) {
    fields.push_back(entry(child));
  }
  return fields;
}

std::vector<Field> Field::entries_under(std::string_view key) const {
  const std::optional<Field> map = find(key);
  return map ? map->entries() : std::vector<Field>{};
}

std::vector<Field> Field::items() const {
  if (m_setting->kind == Setting::Kind::Scalar) {
    return {*this};
  }
  if (!is_list()) {
    refuse("expected a list", "write it as [a, b], or start each item's line with '- '");
  }
  std::vector<Field> fields;
  fields.reserve(m_setting->children.size());
  for (const Setting& child : m_setting->children) {
    fields.emplace_back(child, fmt::format("{}.{}", m_path, fields.size()));
  }
  return fields;
}

const std::string& Field::text() const {
  if (m_setting->kind == Setting::Kind::Null) {
    refuse("the value is missing", "write one");
  }
  if (m_setting->kind != Setting::Kind::Scalar) {
    refuse(fmt::format("expected one value, not a {}", is_map() ? "map" : "list"),
           "write a single word or number");
  }
  return m_setting->text;
}

bool Field::boolean() const {
  const std::string word = boost::algorithm::to_lower_copy(text());
  if (word == "true" || word == "yes" || word == "on") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off") {
    return false;
  }
  refuse(fmt::format("'{}' is neither true nor false", text()), "write true or false");
}

bool Field::is_number() const {
  return m_setting->kind == Setting::Kind::Scalar && parse_number(text()).has_value();
}

double Field::number() const {
  const std::optional<long double> value = parse_number(text());
  if (!value) {
    refuse(fmt::format("'{}' is not a number", text()), "write one such as 2, 0.5 or 1e-3");
  }
  return static_cast<double>(*value);
}

double Field::number(double least, double most) const {
  const double value = number();
  if (!std::isfinite(value) || value < least || value > most) {
    refuse(fmt::format("{} is out of range", text()),
           std::isinf(most) ? fmt::format("use {} or more", least)
                            : fmt::format("use {} to {}", least, most));
  }
  return value;
}

Count Field::integer(Count least, Count most) const {
  const std::optional<long double> value = parse_number(text());
  if (!value || *value != std::floor(*value)) {
    refuse(fmt::format("'{}' is not a whole number", text()),
           "write digits alone, and a list as [512, 768]");
  }
  if (*value < static_cast<long double>(least) || *value > static_cast<long double>(most)) {
    const bool unbounded = most == INT64_MAX && *value < static_cast<long double>(least);
    refuse(fmt::format("{} is out of range", text()),
           unbounded ? fmt::format("use {} or more", least)
                     : fmt::format("use {} to {}", with_commas(least), with_commas(most)));
  }
  return static_cast<Count>(*value);
}

ElementType Field::element_type() const {
  using enum ElementType;
  Choices<ElementType> choices;
  for (Count i = 0; i <= index(Uint64); ++i) {
    choices.emplace_back(name_of(id_at<ElementType>(i)), id_at<ElementType>(i));
  }
  choices.insert(choices.end(), {{"fp32", Float},
                                 {"float32", Float},
                                 {"fp16", Half},
                                 {"float16", Half},
                                 {"bf16", Bfloat16},
                                 {"int32", Int},
                                 {"uint32", Unsigned}});
  for (const auto& [name, type] : choices) {
    if (boost::algorithm::iequals(name, text())) {
      return type;
    }
  }
  return choice(choices);  // It refuses the word, and suggests the nearest.
}

std::size_t Field::position_among(const Words& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) {
    refuse(fmt::format("'{}' is not known", text()), suggestion(text(), names));
  }
  return found - names.begin();
}

}  // namespace tilesim::input
