#pragma once

#include <string>
#include <string_view>

namespace tilesim::cli {

/// The examples at the end of a command's help. An empty name means the program's own help.
std::string examples_of(std::string_view command);

}  // namespace tilesim::cli
