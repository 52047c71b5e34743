#include "models/program/memory/arena.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

/// The last moment of each byte's resident.
class PlainArena {
 public:
  Count place(Count size, Count moment, Count last_moment) {
    while (!m_bytes.empty() && m_bytes.back() < moment) {
      m_bytes.pop_back();
    }
    Interval best{extent(), INT32_MAX};
    for (Interval gap; gap.end < extent(); ++gap.end) {
      if (m_bytes[gap.end] >= moment) {
        best = gap.size() >= size && gap.size() < best.size() ? gap : best;
        gap.begin = gap.end + 1;
      }
    }
    m_bytes.resize(std::max(extent(), best.begin + size));
    std::fill_n(m_bytes.begin() + best.begin, size, last_moment);
    return best.begin;
  }

  Count extent() const { return std::ssize(m_bytes); }

 private:
  Counts m_bytes;
};

}  // namespace

TEST_CASE("The arena agrees with one that looks at every byte", "[memory]") {
  FOR_SEEDS(dice, 30);
  Arena fast;
  PlainArena plain;
  for (Count moment = 0; moment < 200; ++moment) {
    const Count size = dice.between(1, 12);
    const Count last_moment = moment + dice.between(0, 30);
    fast.release_dead(moment, [](Count /*tag*/) {});
    REQUIRE(fast.place(size, last_moment, 0) == plain.place(size, moment, last_moment));
    REQUIRE(fast.extent() == plain.extent());
  }
}

}  // namespace tilesim
