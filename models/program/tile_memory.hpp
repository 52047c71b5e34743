#pragma once

#include <span>
#include <vector>

#include "models/core/elements.hpp"
#include "models/program/region.hpp"
#include "models/program/variable_list.hpp"

namespace tilesim {

/// One tile's bytes. Variables lie at their allocated addresses, so a wrong lifetime or a wrong
/// allocation shows as a wrong value.
class TileMemory {
 public:
  /// `storages` and `map` are the whole program's, and must outlive the memory.
  TileMemory(TileId tile, std::span<const Storage> storages, const MemoryMap& map);

  /// Sets the binding through which later accesses translate their variables. Null means no
  /// translation.
  void bind(const Binding* binding) { m_binding = binding; }

  /// Throws an InternalError for another tile's variable.
  Elements operator[](VariableId variable);

  /// Appends a region's bytes to `data`.
  void read(const Region& region, std::vector<std::byte>& data);

  /// Fills a region from the front of `data`, and returns the rest.
  std::span<const std::byte> write(const Region& region, std::span<const std::byte> data);

  /// Overwrites the rest of a region's last word with garbage, as a write of whole words would.
  void spoil_rest_of_word(const Region& region);

 private:
  TileId m_tile;
  const Binding* m_binding = nullptr;
  std::vector<std::byte> m_bytes;
  std::span<const Storage> m_storages;
  const MemoryMap& m_map;
};

}  // namespace tilesim
