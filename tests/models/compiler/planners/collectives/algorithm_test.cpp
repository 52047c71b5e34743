#include "models/compiler/planners/collectives/algorithm.hpp"

#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

using enum CollectiveMethod;

std::vector<collectives::Phase> phases_for(CollectiveKind kind, Count replicas, Count shard,
                                           Topology topology = Topology::Ladder, Count chips = 1) {
  Machine machine = gc200_with(1);
  machine.link.topology = topology;
  return collectives::phases_of({kind, replicas}, Bytes(shard), machine, chips);
}

}  // namespace

TEST_CASE("Replica groups are as GCL numbers them", "[collectives]") {
  const ReplicaGroup neighbours{.stride = 1, .size = 16};
  CHECK(neighbours.member(21, 0) == 16);
  CHECK(neighbours.member(21, 15) == 31);
  const ReplicaGroup counterparts{.stride = 16, .size = 2};
  CHECK(counterparts.member(21, 0) == 5);
  CHECK(counterparts.rank_after(21, -3) == 0);
}

TEST_CASE("The method follows the topology, the replicas and the size", "[collectives]") {
  const auto reducing = [](auto... arguments) {
    return phases_for(CollectiveKind::ReduceScatter, arguments...).front().method;
  };
  CHECK(reducing(8, 64, Topology::Full) == Direct);
  CHECK(reducing(8, 64, Topology::Ladder, 2) == Ring);
  CHECK(reducing(8, Count{1} << 30, Topology::Torus, 2) == MeetInMiddle);
  CHECK(reducing(2, 64) == Ring);
  CHECK(reducing(4, 1'245'184 / 4 - 1) == MeetInMiddle);
  CHECK(reducing(4, 1'245'184 / 4) == RingPair);
  CHECK(reducing(8, 4'980'736 / 8 - 1) == MeetInMiddle);
  CHECK(reducing(16, 39'845'888 / 16) == RingPair);
  CHECK(reducing(32, Count{1} << 30) == MeetInMiddle);
  CHECK(phases_for(CollectiveKind::AllGather, 4, 622'591).front().method == MeetInMiddle);
  CHECK(phases_for(CollectiveKind::AllGather, 4, 622'592).front().method == RingPair);
}

TEST_CASE("An all-reduce over four domains sums only shards between them", "[collectives]") {
  const auto phases = phases_for(CollectiveKind::AllReduce, 256, 1024);
  REQUIRE(phases.size() == 4);
  CHECK(phases[0].group == ReplicaGroup{1, 64});
  CHECK(phases[0].shards_per_row == 4);
  CHECK(phases[1].group == ReplicaGroup{64, 4});
  CHECK(phases[2].group == ReplicaGroup{64, 4});
  CHECK(phases[3].group == ReplicaGroup{1, 64});
  CHECK(phases_for(CollectiveKind::AllReduce, 64, 1024).size() == 2);
}

TEST_CASE("Groups that straddle domains are cut into parts that do not", "[collectives]") {
  const auto phases = collectives::phases_of({CollectiveKind::ReduceScatter, 96, {1, 48}},
                                             Bytes(1024), gc200_with(1), 1);
  REQUIRE(phases.size() == 2);
  CHECK(phases[0].group == ReplicaGroup{1, 16});
  CHECK(phases[1].group == ReplicaGroup{16, 3});
  CHECK(phases_for(CollectiveKind::AllReduce, 127, 1024, Topology::Full).front().method ==
        MeetInMiddle);
}

}  // namespace tilesim
