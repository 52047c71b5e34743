#pragma once

#include <span>
#include <string>
#include <vector>

namespace tilesim::report {

/// Shortens names for a column of about `width` characters. Exported models use long paths as
/// names, which differ in the middle or at the end. So a long name first loses the folders that all
/// long ones share, and then its middle, but never so much that two different names look alike.
std::vector<std::string> short_names(std::span<const std::string> names, std::size_t width);

}  // namespace tilesim::report
