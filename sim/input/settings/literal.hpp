#pragma once

#include <algorithm>
#include <concepts>
#include <span>

#include <fmt/core.h>

#include "models/core/count.hpp"
#include "sim/input/settings/setting.hpp"

namespace tilesim::input {

/// A way to build a tree of settings in code. The importers use it to write workloads.
class Literal {
 public:
  using Entries = std::vector<std::pair<std::string, Literal>>;

  Literal(std::string text) : m_setting(Setting::scalar(std::move(text))) {}
  Literal(std::string_view text) : Literal(std::string(text)) {}
  Literal(const char* text) : Literal(std::string(text)) {}
  Literal(std::integral auto number) : Literal(fmt::format("{}", number)) {}
  Literal(double number);
  explicit Literal(Setting setting) : m_setting(std::move(setting)) {}

  template <class Item>
  Literal(const std::vector<Item>& items) : m_setting{Setting::Kind::List} {
    for (const Item& item : items) {
      m_setting.children.push_back(Literal(item).m_setting);
    }
  }

  static Literal map(const Entries& entries);

  /// The finished settings. Any that have no origin yet are given `origin`.
  Setting at(const Origin& origin) const;

 private:
  Setting m_setting;
};

/// Doubles each `$`, so that no text is taken for a param.
void escape_params(Setting& setting);

}  // namespace tilesim::input
