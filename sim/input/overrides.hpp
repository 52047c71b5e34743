#pragma once

#include <string>
#include <string_view>

#include "sim/input/settings/setting.hpp"

namespace tilesim::input {

/// One `--set KEY=VALUE`.
struct Override {
  std::string path;
  Setting value;

  static Override parse(const std::string& assignment);
};

/// Sets the value at a dotted path. In a list, an item goes by its `name` or by its position.
/// Whether the key exists is left to whoever reads the document.
void apply_override(Setting& document, std::string_view path, const Setting& value);

}  // namespace tilesim::input
