#include "models/program/memory/arena.hpp"

#include <map>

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
  std::map<Count, std::vector<Interval>> by_last_moment;
  for (Count moment = 0; moment < 200; ++moment) {
    const Count size = dice.between(1, 12);
    const Count last_moment = moment + dice.between(0, 30);
    for (const Interval room : by_last_moment[moment - 1]) {
      fast.vacate(room);
    }
    const Interval room = fast.place(size);
    by_last_moment[last_moment].push_back(room);
    REQUIRE(room.size() == size);
    REQUIRE(room.begin == plain.place(size, moment, last_moment));
    REQUIRE(fast.extent() == plain.extent());
  }
}

}  // namespace tilesim
