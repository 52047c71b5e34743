#pragma once

#include <random>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "models/core/units.hpp"
#include "models/machine/machine.hpp"
#include "tests/support/namespaces.hpp"

template <class Unit>
struct Catch::StringMaker<tilesim::Quantity<Unit>> {
  static std::string convert(tilesim::Quantity<Unit> value) {
    return std::to_string(value.count());
  }
};

namespace tilesim {

using Catch::Matchers::Contains;
using Counts = std::vector<Count>;
using Numbers = std::vector<double>;
using Strings = std::vector<std::string>;

/// The GC200, with so many tiles.
Machine gc200_with(Count tiles);

constexpr TileId tile(Count number) {
  return id_at<TileId>(number);
}

/// Seeded choices for property tests.
class Dice {
 public:
  explicit Dice(int seed) : m_engine(seed) {}

  /// A number from `least` to `most`, both included.
  Count between(Count least, Count most) {
    return std::uniform_int_distribution<Count>(least, most)(m_engine);
  }
  bool one_in(Count chances) { return between(1, chances) == 1; }
  template <class Item>
  Item among(std::initializer_list<Item> items) {
    return items.begin()[between(0, std::ssize(items) - 1)];
  }
  /// 0 to size - 1, in a random order.
  Counts permutation(Count size);

 private:
  std::mt19937_64 m_engine;
};

}  // namespace tilesim

/// Runs the rest of a test case once for each seed, and names the seed of a failure.
#define FOR_SEEDS(dice, seeds)                \
  const int seed = GENERATE(range(0, seeds)); \
  CAPTURE(seed);                              \
  Dice dice(seed)  // NOLINT(bugprone-macro-parentheses): it declares the name.
