#include "models/program/memory/live_bytes.hpp"

#include <numeric>

namespace tilesim {

std::vector<Bytes> live_bytes(const Program& program, const Liveness& liveness, TileSet tiles) {
  std::vector<Bytes> changes(liveness.whole_program.last + 2);
  for (std::size_t i = 0; i < program.variables.size(); ++i) {
    const Lifetime& life = liveness.of_variables[i];
    if (life.is_used() && tiles.contains(program.variables[i].tile)) {
      changes[life.first] += program.variables[i].bytes();
      changes[life.last + 1] -= program.variables[i].bytes();
    }
  }
  changes.pop_back();
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

}  // namespace tilesim
