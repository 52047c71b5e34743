#pragma once

#include <string>

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {

/// Fills a tensor from one whose layout repeats elements. Each tile fetches the elements that it
/// needs only once, by multicast where others need the same, and then writes out the repeats.
void copy_repeated(Builder& builder, const Tensor& from, const Tensor& to,
                   const std::string& phase);

}  // namespace tilesim::compiler
