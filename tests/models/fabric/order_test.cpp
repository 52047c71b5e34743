#include "models/fabric/order.hpp"

#include "models/fabric/fabric.hpp"
#include "models/fabric/floorplan.hpp"
#include "models/fabric/ports.hpp"
#include "models/fabric/waves.hpp"
#include "sim/input/machines.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

constexpr Count side = 12;
constexpr Count all_tiles = side * side;
constexpr Count message_words = 1024;

void add_message(Exchange& exchange, Count sender, const Counts& receiver_set,
                 bool aligned = false) {
  std::vector<TileId> receivers;
  for (const Count receiver : receiver_set) {
    if (receiver != sender) {
      receivers.push_back(tile(receiver));
    }
  }
  if (!receivers.empty()) {
    exchange.add({tile(sender), 0, Bytes(4 * message_words), message_words, aligned}, receivers);
  }
}

Counts every(Count first, Count step) {
  Counts tiles;
  for (Count i = 0; i < side; ++i) {
    tiles.push_back(first + i * step);
  }
  return tiles;
}

/// The load on the busiest port.
Count port_bound(const Exchange& exchange, const Machine& machine) {
  std::vector<fabric::PortUse> uses;
  for (const Message& message : exchange.messages()) {
    uses.push_back(fabric::port_use_of(exchange, message, machine));
  }
  return fabric::PortLoads(uses, machine.tiles).bound();
}

void check_near_bound(Exchange exchange, Count messages_on_busiest_port) {
  Rig rig(gc200_with(all_tiles));
  const Count bound = messages_on_busiest_port * message_words;
  CHECK(port_bound(exchange, rig.machine) == bound);
  find_waves(exchange, all_tiles);
  rig.builder.exchange("traffic", std::move(exchange));
  const Cycles cycles = simulate(rig.finish(), rig.machine).cycles - rig.machine.sync.cycles;
  const Count latency = Floorplan(rig.machine.exchange, all_tiles).longest_latency();
  CHECK(cycles.count() > bound);
  CHECK(cycles.count() <= bound * 103 / 100 + latency);
}

}  // namespace

TEST_CASE("Regular traffic comes within 3% of the port bound", "[fabric]") {
  Exchange exchange;
  SECTION("permutation") {
    const Counts targets = Dice(1).permutation(all_tiles);
    for (Count sender = 0; sender < all_tiles; ++sender) {
      add_message(exchange, sender, {targets[sender]});
    }
    check_near_bound(exchange, 1);
  }
  SECTION("gather") {
    for (Count sender = 0; sender < all_tiles; ++sender) {
      add_message(exchange, sender, {7});
    }
    check_near_bound(exchange, all_tiles - 1);
  }
  SECTION("all to all") {
    for (Count pair = 0; pair < all_tiles * all_tiles; ++pair) {
      add_message(exchange, pair / all_tiles, {pair % all_tiles});
    }
    check_near_bound(exchange, all_tiles - 1);
  }
}

TEST_CASE("Irregular traffic is ordered alike, however long its messages are", "[fabric]") {
  FOR_SEEDS(dice, 5);
  Machine machine = gc200_with(side);
  machine.exchange.base_latency = machine.exchange.column_latency = Cycles(0);
  machine.exchange.group_latency = Cycles(0);
  const auto cycles_at = [&](Count scale, Dice same_dice) {
    Exchange exchange;
    for (Count message = 0; message < 60; ++message) {
      const Count sender = same_dice.between(0, side - 1);
      const Count receiver = (sender + same_dice.between(1, side - 1)) % side;
      const Count words = same_dice.between(1, 20) * 100 * scale;
      exchange.add({tile(sender), 0, Bytes(4 * words), words}, std::array{tile(receiver)});
    }
    order_messages(exchange, machine);
    return std::ranges::max(make_fabric(machine)->time(exchange)).value().count();
  };
  constexpr Count huge = Count{1} << 24;
  CHECK(cycles_at(huge, dice) == cycles_at(1, dice) * huge);
}

TEST_CASE("Row and column broadcasts take a turn per member", "[fabric]") {
  Exchange exchange;
  for (Count sender = 0; sender < all_tiles; ++sender) {
    add_message(exchange, sender, every(sender / side * side, 1));
    add_message(exchange, sender, every(sender % side, side));
  }
  Rig rig(gc200_with(all_tiles));
  find_waves(exchange, all_tiles);
  rig.builder.exchange("traffic", std::move(exchange));
  // Any two messages of a group share a receiver, so none can overlap.
  const Count turns = 2 * side * message_words;
  const Count cycles = simulate(rig.finish(), rig.machine).cycles.count();
  CHECK(cycles > turns);
  CHECK(cycles < turns * 103 / 100);
}

TEST_CASE("Only aligned data for whole pairs go at twice the rate", "[fabric]") {
  const auto bound_of = [](const Counts& receivers, bool aligned, Count tiles_per_bus) {
    Machine machine = gc200_with(8);
    machine.exchange.tiles_per_bus = tiles_per_bus;
    Exchange exchange;
    add_message(exchange, 0, receivers, aligned);
    return port_bound(exchange, machine);
  };
  CHECK(bound_of({2, 3}, true, 2) == message_words / 2);
  CHECK(bound_of({1, 2, 3}, true, 2) == message_words / 2);
  CHECK(bound_of({3, 4}, true, 2) == message_words);
  CHECK(bound_of({2, 3}, false, 2) == message_words);
  CHECK(bound_of({2, 3}, true, 1) == message_words);
}

TEST_CASE("Latency follows the GC2's published map", "[fabric]") {
  const Machine gc2 = load_machine("gc2").machine;
  const Floorplan floorplan(gc2.exchange, gc2.tiles);
  CHECK(floorplan.latency(tile(1), tile(0)) == 59);
  CHECK(floorplan.latency(tile(0), tile(4)) == 61);
  CHECK(floorplan.latency(tile(0), tile(75)) == 95);
  CHECK(floorplan.latency(tile(0), tile(76)) == 59 + 12);
  CHECK(floorplan.latency(tile(0), tile(15 * Count{76})) == 59);
  CHECK(floorplan.longest_latency() == 95 + 7 * 12);
}

}  // namespace tilesim
