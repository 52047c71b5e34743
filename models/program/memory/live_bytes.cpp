#include "models/program/memory/live_bytes.hpp"

#include <map>
#include <numeric>

namespace tilesim {

Bytes bytes_on(TileSet tiles, const VariableTable& variables) {
  Bytes bytes;
  for (const Variable& variable : variables) {
    bytes += tiles.contains(variable.tile) ? variable.bytes() : Bytes(0);
  }
  return bytes;
}

std::vector<Bytes> live_bytes(const Program& program, const Liveness& liveness, TileSet tiles) {
  std::vector<Bytes> changes(liveness.whole_program.last + 2);
  std::map<const VariableTable*, Bytes> sizes;
  for (std::size_t i = 0; i < program.storages.size(); ++i) {
    const VariableTable* table = program.storages[i].variables.get();
    if (!sizes.contains(table)) {
      sizes.emplace(table, bytes_on(tiles, *table));
    }
    if (const Lifetime& life = liveness.of_storages[i]; life.is_used()) {
      changes[life.first] += sizes.at(table);
      changes[life.last + 1] -= sizes.at(table);
    }
  }
  changes.pop_back();
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

}  // namespace tilesim
