#include "sim/input/params.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "sim/input/arithmetic.hpp"

namespace tilesim::input {
namespace {

/// How many characters at the start of the text make a name.
std::size_t name_length(std::string_view text) {
  const auto is_inside = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) != 0) {
    return 0;
  }
  return std::ranges::find_if_not(text, is_inside) - text.begin();
}

/// The length of the bracketed text at the start of `text`, including both brackets.
std::size_t bracket_length(const Field& field, std::string_view text) {
  Count depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += (text[i] == '(' ? 1 : 0) - (text[i] == ')' ? 1 : 0);
    if (depth == 0) {
      return i + 1;
    }
  }
  field.refuse(fmt::format("'{}' has no closing bracket", field.text()),
               "put it in quotes if it has a comma, as in \"$(min(a, b))\"");
}

Count size_of_tree(const Setting& setting) {
  Count size = 1 + std::ssize(setting.text);
  for (const Setting& child : setting.children) {
    size += size_of_tree(child);
  }
  return size;
}

/// The declared param that a given one stands for. Case matters only where it tells two apart.
std::string declared_name(const Field& given, const Words& names, const Field& document) {
  if (std::ranges::count(names, given.key()) > 0) {
    return given.key();
  }
  const auto is_alike = [&](std::string_view name) { return boost::iequals(name, given.key()); };
  if (std::ranges::count_if(names, is_alike) != 1) {
    given.refuse(fmt::format("{} declares no such param", *document.origin().file),
                 suggestion(given.key(), names));
  }
  return std::string(*std::ranges::find_if(names, is_alike));
}

}  // namespace

Params::Params(const Field& document, const Setting& given) {
  const std::vector<Field> entries = document.entries_under("params");
  Words names;
  for (const Field& entry : entries) {
    if (name_length(entry.key()) != entry.key().size() || entry.key().empty()) {
      entry.refuse("this cannot be a param's name",
                   "use letters, digits and _, with no digit first");
    }
    names.push_back(entry.key());
  }
  for (const Field& entry : Field(given, "params").entries()) {
    const std::string name = declared_name(entry, names, document);
    if (entry.setting().kind != Setting::Kind::Null &&
        !m_written.emplace(name, entry.setting()).second) {
      entry.refuse(fmt::format("'{}' is given twice", name), "keep one of the two");
    }
  }
  for (const Field& entry : entries) {
    m_written.try_emplace(entry.key(), entry.setting());
  }
  for (const Field& entry : entries) {
    value_of(entry, entry.key());
  }
}

const Setting& Params::value_of(const Field& field, const std::string& name) const {
  if (const auto known = m_values.find(name); known != m_values.end()) {
    return known->second;
  }
  if (!m_written.contains(name)) {
    Words names;
    for (const auto& [known, value] : m_written) {
      names.push_back(known);
    }
    field.refuse(fmt::format("no param is named '{}'", name),
                 names.empty() ? "declare it under params" : suggestion(name, names));
  }
  if (std::ranges::count(m_in_progress, name) > 0) {
    field.refuse(fmt::format("the param '{}' depends on itself", name),
                 "give it a value that does not use it");
  }
  if (std::ssize(m_in_progress) >= limits::yaml_nesting) {
    field.refuse(
        fmt::format("params use later ones past the limit of {} levels", limits::yaml_nesting),
        "declare each before those that use it");
  }
  Setting value = m_written.at(name);
  m_in_progress.push_back(name);
  substitute(value);
  m_in_progress.pop_back();
  if (size_of_tree(value) > limits::param_size) {
    Field(m_written.at(name), "params." + name)
        .refuse(fmt::format("it is past the limit of {}", counted(limits::param_size, "character")),
                "make it shorter");
  }
  return m_values[name] = std::move(value);
}

std::map<std::string, double> Params::numbers() const {
  std::map<std::string, double> numbers;
  for (const auto& [name, value] : m_values) {
    if (const std::optional<long double> number = parse_number(value.text)) {
      numbers.emplace(name, static_cast<double>(*number));
    }
  }
  return numbers;
}

std::string Params::computed(const Field& field, std::string_view expression) const {
  const double result = Arithmetic(field, expression).evaluate([&](const std::string& name) {
    return Field(value_of(field, name), "params." + name).number();
  });
  if (!std::isfinite(result)) {
    field.refuse(fmt::format("'{}' is {}", field.text(), result), "check for a division by zero");
  }
  // Fewer digits than a double has, so that 0.1 * 30 is the whole number that it seems.
  return fmt::format("{:.15g}", result);
}

std::string Params::expanded(const Field& field) const {
  std::string text;
  for (std::string_view rest = field.text(); !rest.empty();) {
    const std::string_view after = rest.substr(1);
    const std::string name(after.substr(0, name_length(after)));
    std::size_t length = 1;
    if (rest.starts_with("$$")) {
      text += '$';
      ++length;
    } else if (rest.starts_with("$(")) {
      length += bracket_length(field, after);
      text += computed(field, rest.substr(0, length));
    } else if (rest.starts_with('$') && m_written.contains(name)) {
      length += name.size();
      text += Field(value_of(field, name), "params." + name).text();
    } else {
      text += rest.front();
    }
    rest.remove_prefix(length);
  }
  return text;
}

void Params::substitute(Setting& setting) const {
  for (Setting& child : setting.children) {
    substitute(child);
  }
  const std::string& text = setting.text;
  if (text.find('$') == std::string::npos) {
    return;
  }
  const Field field(setting, setting.key);
  const bool is_one_name =
      text.size() > 1 && text.front() == '$' && name_length(text.substr(1)) + 1 == text.size();
  if (!is_one_name) {
    setting.text = expanded(field);
    return;
  }
  // The value keeps its own origin, since a path is relative to that file and errors should point
  // there.
  Setting value = value_of(field, text.substr(1));
  value.key = setting.key;
  setting = std::move(value);
}

}  // namespace tilesim::input
