#include "models/energy/energy.hpp"

#include <cmath>

#include "sim/input/machines.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

using energy::EnergyPart;
using energy::EnergyPrices;

/// The mean power of a chip whose tiles all multiply for some percent of a second, at 128 flops,
/// 24 B of data and one bundle a cycle, and exchange at the full rate for some more.
double watts_when(const Machine& machine, Count multiplying, Count exchanging) {
  const Count tile_cycles = machine.tiles * machine.clock.count() / 100;
  Counters counters{.bundles = tile_cycles * multiplying,
                    .loaded = Bytes(16 * tile_cycles * multiplying),
                    .stored = Bytes(8 * tile_cycles * multiplying)};
  counters.matrix_macs[index(MatrixMode::HalfToHalf)] = 64 * tile_cycles * multiplying;
  counters.traffic.exchange_sent = Bytes(4 * tile_cycles * exchanging);
  counters.traffic.exchange_received = counters.traffic.exchange_sent;
  const EnergyPrices prices(machine);
  return prices.idle_watts() + prices.of(counters).joules();
}

}  // namespace

TEST_CASE("A GC200 idles at 48 W, and stays under its rating at its peak", "[energy]") {
  const Machine gc200 = gc200_with(1472);
  CHECK(watts_when(gc200, 0, 0) == Approx(48).margin(0.01));
  CHECK(watts_when(gc200, 100, 0) == Approx(273.5).margin(0.1));
  CHECK(watts_when(gc200, 60, 30) == Approx(203).margin(0.5));
}

TEST_CASE("Bow does 14% more work for a joule", "[energy]") {
  const Machine bow = load_machine("bow").machine;
  CHECK(watts_when(bow, 0, 0) == Approx(52.9).margin(0.05));
  CHECK(watts_when(bow, 60, 30) == Approx(248).margin(0.5));
  CHECK(1850.0 / 1330 * watts_when(gc200_with(1472), 60, 30) / watts_when(bow, 60, 30) ==
        Approx(1.14).margin(0.005));
}

TEST_CASE("More memory costs more for each byte, and at rest", "[energy]") {
  Machine machine = gc200_with(1472);
  machine.tile.memory = machine.tile.memory * 2;
  const EnergyPrices prices(machine);
  const Bytes terabyte(1'000'000'000'000);
  CHECK(prices.idle_watts() == Approx(48.0 * 1227 / 823).margin(0.01));
  CHECK(prices.of({.loaded = terabyte}).joules() == Approx(1.2 * std::pow(2, 0.14)));
  CHECK(prices.of({.traffic = {.exchange_sent = terabyte}})[EnergyPart::Exchange] ==
        Approx(3 * std::sqrt(1227.0 / 823)).margin(0.001));
}

TEST_CASE("Costs off the chip ignore its voltage", "[energy]") {
  Machine bow = load_machine("bow").machine;
  const Bytes terabyte(1'000'000'000'000);
  const Counters counters{.link_hop_bytes = terabyte * 3,
                          .traffic = {.host_out = terabyte, .remote_in = terabyte}};
  CHECK(EnergyPrices(bow).of(counters)[EnergyPart::Link] == Approx(3 * 40));
  CHECK(EnergyPrices(bow).of(counters)[EnergyPart::Host] == Approx(40));
  CHECK(EnergyPrices(bow).of(counters)[EnergyPart::Remote] == Approx(200));
  bow.remote.attached = true;
  CHECK(EnergyPrices(bow).of(counters)[EnergyPart::Remote] == Approx(44));
}

}  // namespace tilesim
