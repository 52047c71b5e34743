#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/errors.hpp"

namespace tilesim::input {

/// A user's input, parsed but not yet interpreted: a tree of text in which each node knows its file
/// and line. Files and `--set` produce it, and readers look at it through `Field`.
struct Setting {
  enum class Kind : std::uint8_t { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  Origin origin{};
  std::string key{};  ///< Its name in the map that holds it.
  std::string text{};
  std::vector<Setting> children{};

  static Setting scalar(std::string text, Origin origin = {}) {
    return {.kind = Kind::Scalar, .origin = std::move(origin), .text = std::move(text)};
  }

  /// A map's entry, or null.
  const Setting* find(std::string_view name) const;
  Setting* find(std::string_view name);
};

}  // namespace tilesim::input
