#include "tests/support/testing.hpp"

#include <algorithm>
#include <numeric>

#include "sim/input/machines.hpp"

namespace tilesim {

Machine gc200_with(Count tiles) {
  static const Machine gc200 = load_machine("gc200").machine;
  Machine machine = gc200;
  machine.tiles = tiles;
  return machine;
}

Counts Dice::permutation(Count size) {
  Counts order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, m_engine);
  return order;
}

}  // namespace tilesim
