#pragma once

#include <string_view>

namespace tilesim {

/// As in "1.2.3".
std::string_view version();

}  // namespace tilesim
