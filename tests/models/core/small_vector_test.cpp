#include "models/core/small_vector.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A small vector holds what a plain one does, on and off the heap", "[core]") {
  FOR_SEEDS(dice, 20);
  SmallVector<Count, 3> small;
  Counts plain;
  for (Count step = 0; step < 60; ++step) {
    const Count place = dice.between(0, std::ssize(plain));
    if (dice.one_in(8)) {
      const Count size = dice.between(0, 7);
      small.resize(size, step);
      plain.resize(size, step);
    } else if (place < std::ssize(plain) && dice.one_in(2)) {
      small.erase(small.begin() + place);
      plain.erase(plain.begin() + place);
    } else {
      small.insert(small.begin() + place, step);
      plain.insert(plain.begin() + place, step);
    }
    SmallVector<Count, 3> copy = small;
    copy.push_back(-1);
    CHECK(small < copy);
    copy.pop_back();
    small = std::move(copy);
    CHECK(Counts(small.begin(), small.end()) == plain);
  }
}

}  // namespace tilesim
