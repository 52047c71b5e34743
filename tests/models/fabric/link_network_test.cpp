#include "models/fabric/link_network.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// A cycle is a nanosecond, and a link carries a byte in it.
Machine pod() {
  return job_of(R"(
machine:
  chips: 24
  clock: 1 GHz
  sync: {global_cycles: 500, card_latency: 30 ns}
  gateway: {link_bandwidth: 0.5 GB/s, link_latency: 2 us}
  link: {bandwidth: 1 GB/s, latency: 100 ns, rung_extra_latency: 70 ns, domain_chips: 16,
         packet_time: 10 ns, turning_packet_time: 30 ns, return_packet_time: 20 ns}
ops: [{name: y, op: exchange, pattern: gather, bytes: 4}])")
      .machine;
}

}  // namespace

TEST_CASE("A rung is twice as wide as a rail, and slower to cross", "[fabric]") {
  const Machine machine = pod();
  const fabric::Route route = LinkNetwork(machine).route(0, 14, {Bytes(4000), 1});
  REQUIRE(route.hops.size() == 2);
  CHECK(route.hops[0].latency == Cycles(170));
  CHECK(route.hops[0].holding == Cycles(2000));
  CHECK(route.hops[1].latency == Cycles(100));
  CHECK(route.hops[1].holding == Cycles(4000));
}

TEST_CASE("Short packets take a least time, which depends on their route", "[fabric]") {
  const Machine machine = pod();
  const auto words = [&](Count from, Count to) {
    return LinkNetwork(machine).route(from, to, {Bytes(400), 100});
  };
  CHECK(words(0, 1).hops.front().holding == Cycles(1000));
  CHECK(words(0, 15).issuing == Cycles(1000));
  CHECK(words(15, 0).issuing == Cycles(2000));
  CHECK(words(0, 14).issuing == Cycles(3000));
}

TEST_CASE("A sync reaches out to the furthest card, and through gateways", "[fabric]") {
  const Machine machine = pod();
  const LinkNetwork network(machine);
  CHECK(network.sync(0, 15) == Cycles(500));
  CHECK(network.sync(3, 10) == Cycles(500 + 5 * 30));
  // The second domain is a ladder of eight, so chip 22 is on its second card.
  CHECK(network.sync(0, 22) == Cycles(500 + 30 + 2000));
}

TEST_CASE("The chips of a gateway share its link to other domains", "[fabric]") {
  const Machine machine = pod();
  const LinkNetwork network(machine);
  const auto first_hop = [&](Count from) {
    return network.route(from, 20, {Bytes(4000), 1}).hops.front();
  };
  CHECK(first_hop(0).holding == Cycles(8000));
  CHECK(first_hop(0).link == first_hop(3).link);
  CHECK(first_hop(0).link != first_hop(4).link);
}

}  // namespace tilesim
