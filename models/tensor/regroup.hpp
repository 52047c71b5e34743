#pragma once

#include <optional>

#include "models/tensor/layout.hpp"

namespace tilesim {

/// The fastest axis in a layout's largest piece, if that has more than one element.
std::optional<std::size_t> fastest_axis(const Layout& layout);

/// The length of the runs that are contiguous in the largest pieces of both layouts.
Count common_run(const Layout& a, const Layout& b);

/// An intermediate layout of square blocks, if a direct copy would be slow. Thin rows and thin
/// columns share only a few elements each, so a copy between them would go nearly element by
/// element.
std::optional<Layout> intermediate_layout(const Layout& from, const Layout& to, TileSet tiles);

}  // namespace tilesim
