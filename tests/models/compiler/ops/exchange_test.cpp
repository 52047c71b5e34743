#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

Profile exchange_profile(const std::string& keys, const Strings& overrides = {}) {
  return timed_run("ops: [{name: e, op: exchange, " + keys + "}]", overrides).profile;
}

/// Four chips of four tiles. A link carries a byte a cycle, and a hop takes 50.
Profile ring_profile(const std::string& keys) {
  return exchange_profile(keys,
                          {"machine.tiles=4", "machine.chips=4", "machine.clock=1 GHz",
                           "machine.link={bandwidth: 1 GB/s, latency: 50 ns, topology: ring}"});
}

}  // namespace

TEST_CASE("A multicast is sent once, and no port is more than fully busy", "[ops]") {
  const Profile profile = exchange_profile("pattern: broadcast, bytes: 1 KiB, tiles: 64");
  CHECK(profile.counters.traffic == Traffic{Bytes(1024), Bytes(1024) * 63});
  CHECK(profile.tiles[0][TileState::Exchange] == Cycles(1024 / 8));
}

TEST_CASE("One message takes a sync, its latency and its words", "[ops]") {
  const std::string message = "messages: [{from: 0, to: [5], bytes: 4001}]";
  CHECK(exchange_profile(message).cycles == Cycles(78 + 54 + 1001));
  CHECK(exchange_profile(message, {"machine.exchange.bytes_per_cycle=8"}).cycles ==
        Cycles(78 + 54 + 501));
}

TEST_CASE("An exchange of no bytes is only a sync", "[ops]") {
  CHECK(exchange_profile("pattern: all_to_all, bytes: 0, tiles: 8").cycles == Cycles(78));
}

TEST_CASE("Mirrored chips use both directions of a link at once", "[ops]") {
  const Profile profile = ring_profile("pattern: mirror, chips: [0, 1], bytes: 1000");
  CHECK(profile.counters.traffic.link == Bytes(8000));
  CHECK(profile.cycles == Cycles(600 + 50 + 4000 + 250));
}

TEST_CASE("A gather's port time adds to its time on the link", "[ops]") {
  CHECK(ring_profile("pattern: gather, chips: [1], bytes: 1000").cycles ==
        Cycles(600 + 50 + 4000 + 1000));
}

TEST_CASE("A broadcast sends one copy to each chip, which passes it on", "[ops]") {
  const Traffic traffic =
      ring_profile("pattern: broadcast, chips: [1, 3], bytes: 1000").counters.traffic;
  CHECK(traffic.link == Bytes(2000));
  CHECK(traffic.exchange_received == Bytes(2 * 3 * 1000));
}

TEST_CASE("An all-to-all over chips has a message for each pair of tiles", "[ops]") {
  const Traffic traffic =
      ring_profile("pattern: all_to_all, chips: [0, 2], bytes: 4").counters.traffic;
  CHECK(traffic.link == Bytes(2 * 16 * 4));
  CHECK(traffic.exchange_sent == Bytes(2 * 12 * 4));
}

TEST_CASE("Raw traffic of any size fits, and runs with values", "[ops]") {
  const Result result = checked_run(
      "machine: {tiles: 4}\nops: [{name: e, op: exchange, pattern: scatter, chips: [0, 1], bytes: "
      "1000001}]");
  CHECK(result.simulation->profile.counters.traffic.link == Bytes(4'000'004));
}

TEST_CASE("A list of chips that cannot be is refused", "[ops]") {
  CHECK_THROWS_WITH(ring_profile("pattern: mirror, bytes: 4"), Contains("chips: [0, 1]"));
  CHECK_THROWS_WITH(ring_profile("pattern: gather, chips: [1, 1], bytes: 4"),
                    Contains("chip 1 is listed twice"));
  CHECK_THROWS_WITH(ring_profile("pattern: gather, chips: [], bytes: 4"), Contains("no chip"));
  CHECK_THROWS_WITH(ring_profile("pattern: gather, chips: [4], bytes: 4"),
                    Contains("needs 5 chips"));
}

TEST_CASE("Messages that cannot be sent are refused", "[ops]") {
  CHECK_THROWS_WITH(exchange_profile("messages: [{from: 0, to: [1472], bytes: 4}]"),
                    Contains("use 0 to 1,471"));
  CHECK_THROWS_WITH(exchange_profile("messages: [{from: 0, to: [1, 1], bytes: 4}]"),
                    Contains("listed twice"));
  CHECK_THROWS_WITH(exchange_profile("pattern: all_to_all, bytes: 4", {"machine.tiles=9999"}),
                    Contains("past the limit"));
}

}  // namespace tilesim
