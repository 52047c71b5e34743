#include "models/program/replica_group.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A replica shares a group with its neighbours, or with those a stride away",
          "[program]") {
  const auto fellows_of_21 = [](ReplicaGroup group) {
    Counts fellows;
    for (Count replica = 0; replica < 32; ++replica) {
      if (group.group_of(replica) == group.group_of(21)) {
        CHECK(group.member(21, group.rank_of(replica)) == replica);
        fellows.push_back(replica);
      }
    }
    return fellows;
  };
  const Counts neighbours = fellows_of_21({.stride = 1, .size = 16});
  CHECK(neighbours.size() == 16);
  CHECK(neighbours.front() == 16);
  CHECK(fellows_of_21({.stride = 16, .size = 2}) == Counts{5, 21});
}

}  // namespace tilesim
