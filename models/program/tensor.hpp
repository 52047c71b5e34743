#pragma once

#include <functional>
#include <vector>

#include "models/program/tile_memory.hpp"
#include "models/tensor/overlap.hpp"

namespace tilesim {

/// A layout whose buffers have become variables.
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

/// Deals row-major values over a tensor's tiles. Padding becomes zeros.
void scatter(std::span<const std::byte> values, const Tensor& tensor, const Memories& memory_of);

/// The reverse.
void gather(const Tensor& tensor, const Memories& memory_of, std::span<std::byte> values);

}  // namespace tilesim
