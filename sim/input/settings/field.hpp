#pragma once

#include <optional>
#include <utility>

#include "models/core/element_type.hpp"
#include "models/core/wording.hpp"
#include "sim/input/settings/setting.hpp"

namespace tilesim::input {

template <class Value>
using Choices = std::vector<std::pair<std::string_view, Value>>;

/// A strict, typed view of a Setting. Whatever does not read as asked throws an InputError that
/// names the file, the line and the path of keys.
class Field {
 public:
  Field(const Setting& setting, std::string path) : m_setting(&setting), m_path(std::move(path)) {}

  const Setting& setting() const { return *m_setting; }
  const Origin& origin() const { return m_setting->origin; }
  const std::string& key() const { return m_setting->key; }
  const std::string& path() const { return m_path; }
  bool is_map() const { return m_setting->kind == Setting::Kind::Map; }
  bool is_list() const { return m_setting->kind == Setting::Kind::List; }

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

  // Maps. An entry that is null counts as absent.
  void allow_only(const Words& keys) const;
  std::optional<Field> find(std::string_view key) const;
  Field require(std::string_view key, const std::string& remedy) const;
  std::vector<Field> entries() const;
  /// The entries of the map under a key. Empty if the key is absent.
  std::vector<Field> entries_under(std::string_view key) const;

  /// A list's items. A lone scalar is a list of one.
  std::vector<Field> items() const;

  // Scalars.
  const std::string& text() const;
  bool boolean() const;
  bool is_number() const;
  double number() const;
  double number(double least, double most) const;
  Count integer(Count least, Count most = INT64_MAX) const;
  ElementType element_type() const;

  template <class Value>
  Value choice(const Choices<Value>& choices) const {
    Words names;
    for (const auto& [name, value] : choices) {
      names.push_back(name);
    }
    return choices[position_among(names)].second;
  }

  /// The enumerator that the text names. `names` are in the order of the enumeration.
  template <class Enum>
  Enum enumerator(std::span<const std::string_view> names) const {
    return static_cast<Enum>(position_among({names.begin(), names.end()}));
  }

  /// The position of the text among `names`. Refuses any other text.
  std::size_t position_among(const Words& names) const;

 private:
  void require_map() const;
  Field entry(const Setting& child) const;

  const Setting* m_setting;
  std::string m_path;
};

/// A decimal number, or YAML's `.inf` or `.nan`.
std::optional<long double> parse_number(std::string_view text);

}  // namespace tilesim::input
