#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

Profile exchange_profile(const std::string& keys, const Strings& overrides = {}) {
  return timed_run("ops: [{name: e, op: exchange, " + keys + "}]", overrides).profile;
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

TEST_CASE("Messages that cannot be sent are refused", "[ops]") {
  CHECK_THROWS_WITH(exchange_profile("messages: [{from: 0, to: [1472], bytes: 4}]"),
                    Contains("use 0 to 1,471"));
  CHECK_THROWS_WITH(exchange_profile("messages: [{from: 0, to: [1, 1], bytes: 4}]"),
                    Contains("listed twice"));
  CHECK_THROWS_WITH(exchange_profile("pattern: all_to_all, bytes: 4", {"machine.tiles=9999"}),
                    Contains("past the limit"));
}

}  // namespace tilesim
