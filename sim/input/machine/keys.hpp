#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "models/machine/machine.hpp"
#include "sim/input/settings/quantity.hpp"

namespace tilesim::input {

/// One figure of a machine, as files, `--set` and reports name it.
struct MachineKey {
  std::string_view path;
  std::string_view meaning;
  Dimension dimension = Dimension::Plain;
  Bounds bounds;
  /// For a key that is a word: the allowed words. The value is a position among them.
  Words choices;
  std::function<Count(const Machine&)> get;
  std::function<void(Machine&, Count)> set;

  /// Whether its value is `true` or `false`.
  bool is_flag() const { return choices == Words{"false", "true"}; }

  /// The value as a user would write it.
  std::string text(const Machine& machine) const;
};

/// Every key but `name`, with those of one section together.
const std::vector<MachineKey>& machine_keys();
/// The path of each, in the same order.
Words machine_key_paths();

/// Applies the figures that `settings` gives, and refuses unknown keys and impossible values.
void apply_settings(Machine& machine, const Field& settings);

}  // namespace tilesim::input
