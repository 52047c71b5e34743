#pragma once

#include <string_view>

namespace tilesim {

/// The version of tilesim, such as "1.2.3".
std::string_view version();

}  // namespace tilesim
