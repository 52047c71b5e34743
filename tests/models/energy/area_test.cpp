#include "models/energy/area.hpp"

#include "sim/input/machines.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

using energy::AreaPart;

energy::Area area_with(const std::string& change) {
  return energy::area_of(load_machine("gc200", std::array{Override::parse(change)}).machine)
      .value();
}

Approx about_mm2(double area) {
  return Approx(area).margin(0.01);
}

}  // namespace

TEST_CASE("The GC200's die is 823 mm², of which SRAM is almost half", "[energy]") {
  energy::Area area = area_with("machine.tiles=1472");
  CHECK(area.mm2() == about_mm2(823));
  CHECK(area[AreaPart::Sram] == about_mm2(404));
  CHECK(area[AreaPart::Matrix] == about_mm2(107.5));
  CHECK(area[AreaPart::TileLogic] == about_mm2(107.5));
  CHECK(area[AreaPart::Exchange] == about_mm2(100));
  CHECK(area[AreaPart::Links] + area[AreaPart::Other] == about_mm2(104));
}

TEST_CASE("Each part of the area follows its own keys", "[energy]") {
  CHECK(area_with("machine.tiles=736").mm2() == about_mm2(438.5));
  CHECK(area_with("machine.tile.memory=1248 KiB").mm2() == about_mm2(1227));
  CHECK(area_with("machine.tile.amp_units=32").mm2() == about_mm2(823 + 107.5));
  CHECK(area_with("machine.tile.amp_macs.half_half=2").mm2() == about_mm2(823 - 107.5 / 2));
  CHECK(area_with("machine.tile.vector_bytes=16").mm2() == about_mm2(823 + 107.5 / 3));
  CHECK(area_with("machine.tile.workers=12").mm2() == about_mm2(823 + 107.5 / 6));
  CHECK(area_with("machine.exchange.bytes_per_cycle=8").mm2() == about_mm2(823 + 100));
  CHECK(area_with("machine.link.bandwidth=64 GB/s").mm2() == about_mm2(823 + 52));
  CHECK(area_with("machine.remote.bandwidth=1 TB/s").mm2() == about_mm2(823));
  CHECK(area_with("machine.remote={attached: true, bandwidth: 1 TB/s}").mm2() ==
        about_mm2(823 + 25));
}

TEST_CASE("The later chips have the GC200's die, and the GC2's is not known", "[energy]") {
  CHECK(energy::area_of(load_machine("bow").machine).value().mm2() == about_mm2(823));
  CHECK(energy::area_of(load_machine("c600").machine).value().mm2() == about_mm2(823));
  CHECK(energy::area_of(load_machine("hbm").machine).value().mm2() < 823);
  CHECK_FALSE(energy::area_of(load_machine("gc2").machine));
}

}  // namespace tilesim
