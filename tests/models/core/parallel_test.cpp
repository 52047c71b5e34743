#include "models/core/parallel.hpp"

#include <atomic>

#include "tests/support/threads.hpp"

namespace tilesim {

TEST_CASE("A parallel loop visits each position once", "[core][threads]") {
  const Threads threads(GENERATE(1, 4));
  Counts visits(GENERATE(0, 1, 10'007));
  for_each_in_parallel(std::ssize(visits), [&](Count position) { ++visits[position]; });
  CHECK(visits == Counts(visits.size(), 1));
}

TEST_CASE("Of several errors in a loop, the earliest is thrown", "[core][threads]") {
  const Threads threads(GENERATE(1, 4));
  const auto fail_from_300 = [](Count position) {
    if (position >= 300) {
      throw std::runtime_error(std::to_string(position));
    }
  };
  CHECK_THROWS_WITH(for_each_in_parallel(1000, fail_from_300), "300");
}

TEST_CASE("Background work is done once, and its error reaches who waits", "[core][threads]") {
  const Threads threads(GENERATE(1, 4));
  Count runs = 0;
  Background counting([&] { ++runs; });
  counting.wait();
  counting.wait();
  CHECK(runs == 1);
  Background failing([] { throw std::runtime_error("late"); });
  CHECK_THROWS_WITH(failing.wait(), "late");
}

}  // namespace tilesim
