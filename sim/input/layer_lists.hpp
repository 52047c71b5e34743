#pragma once

#include <filesystem>

#include "models/core/element_type.hpp"
#include "models/settings/setting.hpp"

namespace tilesim {

/// The workload of a SCALE-Sim list of convolutions or products.
Setting read_layer_list(const std::filesystem::path& path, const Origin& named_at,
                        ElementType type);

}  // namespace tilesim
