#include "models/program/tile_memory.hpp"

#include <algorithm>

#include "models/core/errors.hpp"

namespace tilesim {
namespace {

/// The byte that fills unwritten memory. It is NaN as a float or a half, so reading such memory
/// shows in the result.
constexpr std::byte unwritten{0xff};

}  // namespace

TileMemory::TileMemory(TileId tile, std::span<const Storage> storages, const MemoryMap& map)
    : m_tile(tile),
      m_bytes(map.tile_bytes[index(tile)].count(), unwritten),
      m_storages(storages),
      m_map(map) {}

Elements TileMemory::operator[](VariableId variable) {
  variable = m_binding != nullptr ? (*m_binding)(variable) : variable;
  const Variable& declared =
      (*m_storages[index(storage_of(variable))].variables)[position_in_storage(variable)];
  const Count address = m_map.address_of(variable);
  const Count size = declared.bytes().count();
  ensure(declared.tile == m_tile, "a tile reached for another tile's memory");
  ensure(address + size <= std::ssize(m_bytes), "a variable lies outside its tile's memory");
  return {declared.type, std::span(m_bytes).subspan(address, size)};
}

void TileMemory::read(const Region& region, std::vector<std::byte>& data) {
  const Elements elements = (*this)[region.variable];
  region.for_each_run([&](Count start) {
    const std::span<std::byte> run = elements.bytes(start, region.run);
    data.insert(data.end(), run.begin(), run.end());
  });
}

std::span<const std::byte> TileMemory::write(const Region& region,
                                             std::span<const std::byte> data) {
  const Elements elements = (*this)[region.variable];
  region.for_each_run([&](Count start) {
    const std::span<std::byte> run = elements.bytes(start, region.run);
    ensure(run.size() <= data.size(), "a copy's destination is larger than its source");
    std::copy_n(data.data(), run.size(), run.data());
    data = data.subspan(run.size());
  });
  return data;
}

void TileMemory::spoil_rest_of_word(const Region& region) {
  const Elements elements = (*this)[region.variable];
  const Count word_end = round_up(region.end(), ceil_div(word_bytes, size_of(elements.type())));
  std::ranges::fill(elements.bytes(region.end(), word_end - region.end()), unwritten);
}

}  // namespace tilesim
