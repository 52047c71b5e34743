#pragma once

#include <string>
#include <vector>

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {

/// The copies that fill `to` from `from`, ready for a Router. `to` may hold an element many times.
std::vector<Copy> copies_between(const Tensor& from, const Tensor& to);

/// Fills `to` from `from` through one exchange, however short the runs are.
void copy_directly(Builder& builder, const Tensor& from, const Tensor& to,
                   const std::string& phase);

/// Zeroes the buffers that have padding, or with `clears_all` every buffer.
void clear_padding(Builder& builder, const Tensor& tensor, const std::string& phase,
                   bool clears_all = false);

/// Copies a tensor from one layout into another, with multicasts and on-tile copies. All the cycles
/// are charged to one phase.
void rearrange(Builder& builder, const Tensor& from, const Tensor& to, const std::string& phase);

}  // namespace tilesim::compiler
