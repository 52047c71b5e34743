#pragma once

#include <filesystem>
#include <optional>

#include "models/core/element_type.hpp"
#include "sim/input/settings/setting.hpp"

namespace tilesim::input {

struct LayerList {
  Setting workload;
  std::vector<std::string> notes;  ///< Notes on what was left out, or read by convention.
};

/// Reads a table of convolutions or products, such as a SCALE-Sim topology file.
LayerList read_layer_list(const std::filesystem::path& path, const Origin& named_at,
                          std::optional<ElementType> type);

}  // namespace tilesim::input
