#pragma once

#include <functional>
#include <vector>

#include "models/program/tile_memory.hpp"
#include "models/tensor/overlap.hpp"

namespace tilesim {

/// A tensor in a program: a layout, with a variable allocated for each of its buffers.
struct Tensor {
  SharedLayout layout;
  ElementType type{};
  std::vector<VariableId> variables;  ///< One per buffer.

  Bytes payload() const { return bytes_of(type, element_count(layout->shape)); }
};

/// Visits the whole of each buffer that is not empty, padding included.
void for_each_buffer(const Tensor& tensor, const std::function<void(TileId, const Region&)>& visit);

/// An overlap of two layouts, as a copy between the variables that hold them.
Copy copy_of(const Overlap& overlap, VariableId from, VariableId to);

using Memories = std::function<TileMemory&(TileId)>;

/// Writes row-major values into a tensor's variables, and zeros into its padding.
void scatter(std::span<const std::byte> values, const Tensor& tensor, const Memories& memory_of);

/// Reads a tensor's variables into row-major values.
void gather(const Tensor& tensor, const Memories& memory_of, std::span<std::byte> values);

}  // namespace tilesim
