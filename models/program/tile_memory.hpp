#pragma once

#include <span>
#include <vector>

#include "models/core/elements.hpp"
#include "models/program/binding.hpp"
#include "models/program/region.hpp"

namespace tilesim {

/// One tile's bytes. Variables lie at their allocated addresses, so a wrong lifetime or a wrong
/// allocation shows as a wrong value.
class TileMemory {
 public:
  /// `variables` and `addresses` are the whole program's, and must outlive the memory.
  TileMemory(TileId tile, Bytes size, std::span<const Variable> variables,
             std::span<const Count> addresses);

  /// Later accesses name their variables as this step's action does.
  void bind(Binding binding) { m_binding = binding; }

  /// Throws an InternalError for another tile's variable.
  Elements operator[](VariableId variable);

  /// Appends a region's bytes to `data`.
  void read(const Region& region, std::vector<std::byte>& data);

  /// Fills a region from the front of `data`, and returns the rest.
  std::span<const std::byte> write(const Region& region, std::span<const std::byte> data);

  /// Spoils what follows a region in its last word, as a write of whole words does.
  void spoil_rest_of_word(const Region& region);

 private:
  TileId m_tile;
  Binding m_binding;
  std::vector<std::byte> m_bytes;
  std::span<const Variable> m_variables;
  std::span<const Count> m_addresses;
};

}  // namespace tilesim
