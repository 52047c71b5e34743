#pragma once

#include <string>

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {

/// The most that a tile may fetch beyond its needs, to spare the senders their packing. That takes
/// about as long as two of the smallest copies.
inline constexpr Bytes most_excess_fetched{2048};

/// Fills a tensor from one whose layout repeats elements. Each tile fetches the elements that it
/// needs only once, by multicast where others need the same, and then writes out the repeats. Small
/// buffers are fetched whole.
void copy_repeated(Builder& builder, const Tensor& from, const Tensor& to,
                   const std::string& phase);

}  // namespace tilesim::compiler
