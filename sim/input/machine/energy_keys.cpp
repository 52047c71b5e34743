// The keys of `area` and `energy`. docs/energy.md has their formulas.
#include "sim/input/machine/energy_keys.hpp"

#include <fmt/core.h>

#include "sim/input/machine/key_tables.hpp"

namespace tilesim::input {
namespace {

constexpr Bounds any_area{0, 1'000'000 * square_nanometres_per_mm2};
constexpr Bounds die_area{square_nanometres_per_mm2, any_area.most};
constexpr Bounds event_energy{0, attojoules_per_joule / 1'000'000};
constexpr Bounds chip_power{0, 1'000'000 * microwatts_per_watt};
constexpr Bounds relative_voltage{millionths_per_one / 10, 10 * millionths_per_one};
constexpr Bounds exponent{0, millionths_per_one};
constexpr Bounds bundle_size{0, 1024};

/// Refuses figures of area or energy for a machine that reports none, since they would have no
/// effect.
void refuse_unused_figures(const std::optional<Field>& section, bool is_known) {
  if (!section || is_known || section->find("known")) {
    return;
  }
  for (const Field& figure : section->entries()) {
    if (figure.setting().kind != Setting::Kind::Null) {
      figure.refuse(
          fmt::format("this machine reports no {}, since none is known", section->key()),
          fmt::format("also set {}.known to true; figures that you leave out are the GC200's",
                      section->key()));
    }
  }
}

}  // namespace

std::vector<MachineKey> area_keys() {
  return {
      flag("area.known", MEMBER(area.known), "false reports no area"),
      key("area.sram_mib", MEMBER(area.sram_mib), any_area, "one MiB of tile memory"),
      key("area.matrix_mac", MEMBER(area.matrix_mac), any_area,
          "matrix units, for one half multiply-add a cycle"),
      key("area.tile", MEMBER(area.tile), any_area, "the logic of a tile that no key scales"),
      key("area.vector_byte", MEMBER(area.vector_byte), any_area, "one byte of tile.vector_bytes"),
      key("area.worker", MEMBER(area.worker), any_area, "one worker"),
      key("area.crosspoint", MEMBER(area.crosspoint), any_area,
          "the exchange, for one byte a cycle from one tile to one tile"),
      key("area.link_gb_per_s", MEMBER(area.link_gb_per_s), any_area,
          "all the links, for one GB/s of link.bandwidth"),
      key("area.attached_gb_per_s", MEMBER(area.attached_gb_per_s), any_area,
          "the interface of attached memory, for one GB/s"),
      key("area.fixed", MEMBER(area.fixed), any_area, "the host port and the rest of the die"),
      key("area.largest_die", MEMBER(area.largest_die), die_area, "a larger die draws a note"),
  };
}

#define FLOP(mode) MEMBER(energy.flop[index(MatrixMode::mode)])

std::vector<MachineKey> energy_keys() {
  return {
      flag("energy.known", MEMBER(energy.known), "false reports no energy"),
      key("energy.voltage", MEMBER(energy.voltage), relative_voltage,
          "relative to the reference chip's; costs on the chip go as its square"),
      key("energy.voltage_clock", MEMBER(energy.voltage_clock), frequency,
          "the clock that this voltage is meant for; another draws a note"),
      key("energy.leakage", MEMBER(energy.leakage), chip_power, "idle power that needs no clock"),
      key("energy.clock_power", MEMBER(energy.clock_power), chip_power,
          "idle power that goes with the clock"),
      key("energy.rating", MEMBER(energy.rating), chip_power,
          "a higher mean power of one chip draws a note"),
      key("energy.flop.half_half", FLOP(HalfToHalf), event_energy,
          "one flop: half inputs, half partials"),
      key("energy.flop.half_float", FLOP(HalfToFloat), event_energy, "half inputs, float partials"),
      key("energy.flop.float_float", FLOP(FloatToFloat), event_energy, "float inputs"),
      key("energy.flop.fp8_half", FLOP(Fp8ToHalf), event_energy, "fp8 inputs"),
      key("energy.sram_byte", MEMBER(energy.sram_byte), event_energy,
          "read, written or fetched as code"),
      key("energy.sram_exponent", MEMBER(energy.sram_exponent), exponent,
          "that cost goes as tile.memory to this power"),
      key("energy.bundle_bytes", MEMBER(energy.bundle_bytes), bundle_size,
          "code fetched for each bundle that a tile issues"),
      key("energy.sent_byte", MEMBER(energy.sent_byte), event_energy, "sent on the exchange"),
      key("energy.received_byte", MEMBER(energy.received_byte), event_energy,
          "more for each receiver"),
      key("energy.link_byte", MEMBER(energy.link_byte), event_energy, "over one chip link"),
      key("energy.host_byte", MEMBER(energy.host_byte), event_energy, "to or from the host"),
      key("energy.remote_byte", MEMBER(energy.remote_byte), event_energy,
          "to or from memory behind a gateway"),
      key("energy.attached_byte", MEMBER(energy.attached_byte), event_energy,
          "to or from attached memory"),
      key("energy.reference.clock", MEMBER(energy.reference.clock), frequency,
          "at which clock_power is given"),
      key("energy.reference.tile_memory", MEMBER(energy.reference.tile_memory), memory_size,
          "at which sram_byte is given"),
      key("energy.reference.area", MEMBER(energy.reference.area), die_area,
          "at which idle power and the exchange's costs are given"),
  };
}

#undef FLOP

void refuse_unused_energy_and_area(const Machine& machine, const Field& settings) {
  refuse_unused_figures(settings.find("area"), machine.area.known);
  refuse_unused_figures(settings.find("energy"), machine.energy.known);
}

bool implies_voltage_clock(const Field& settings) {
  const std::optional<Field> energy = settings.find("energy");
  return energy && energy->find("voltage") && !energy->find("voltage_clock");
}

void complete_energy_and_area(Machine& machine, const Field& settings) {
  refuse_unused_energy_and_area(machine, settings);
  if (implies_voltage_clock(settings)) {
    machine.energy.voltage_clock = machine.clock;
  }
}

}  // namespace tilesim::input
