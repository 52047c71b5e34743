#pragma once

#include <string>
#include <string_view>

namespace tilesim {

/// What ends a command's help. The empty name is the program itself.
std::string examples_of(std::string_view command);

}  // namespace tilesim
