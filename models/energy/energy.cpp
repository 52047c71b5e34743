#include "models/energy/energy.hpp"

#include <cmath>

#include "models/energy/area.hpp"

namespace tilesim::energy {
namespace {

constexpr double flops_per_mac = 2;

double joules_of(Attojoules energy) {
  return static_cast<double>(energy.count()) / static_cast<double>(attojoules_per_joule);
}

double number_of(Millionths value) {
  return static_cast<double>(value.count()) / millionths_per_one;
}

double as_double(Bytes bytes) {
  return static_cast<double>(bytes.count());
}

template <class Unit>
double quotient(Quantity<Unit> value, Quantity<Unit> reference) {
  return static_cast<double>(value.count()) / static_cast<double>(reference.count());
}

double relative_area(const Machine& machine) {
  const std::optional<Area> area = area_of(machine);
  return area ? area->mm2() / mm2_of(machine.energy.reference.area) : 1;
}

}  // namespace

double watts_of(Microwatts power) {
  return static_cast<double>(power.count()) / microwatts_per_watt;
}

EnergyPrices::EnergyPrices(const Machine& machine)
    : m_machine(machine),
      m_costs(machine.energy),
      m_voltage(number_of(m_costs.voltage)),
      m_voltage_squared(m_voltage * m_voltage),
      m_relative_area(relative_area(machine)),
      m_sram_byte_joules(m_voltage_squared * joules_of(m_costs.sram_byte) *
                         std::pow(quotient(machine.tile.memory, m_costs.reference.tile_memory),
                                  number_of(m_costs.sram_exponent))) {}

double EnergyPrices::idle_watts() const {
  const double leakage = watts_of(m_costs.leakage) * m_voltage;
  const double clocking = watts_of(m_costs.clock_power) * m_voltage_squared *
                          quotient(m_machine.clock, m_costs.reference.clock);
  return (leakage + clocking) * m_relative_area;
}

double EnergyPrices::flop_joules(const std::array<Count, matrix_mode_count>& flops) const {
  double joules = 0;
  for (Count mode = 0; mode < matrix_mode_count; ++mode) {
    joules += static_cast<double>(flops.at(mode)) * joules_of(m_costs.flop.at(mode));
  }
  return m_voltage_squared * joules;
}

Energy EnergyPrices::of(const hardware::Counters& counters) const {
  using enum EnergyPart;
  const hardware::Traffic& traffic = counters.traffic;
  const double sent = as_double(traffic.exchange_sent);
  const double received = as_double(traffic.exchange_received);
  const double host = as_double(traffic.host_in) + as_double(traffic.host_out);
  const double remote = as_double(traffic.remote_in) + as_double(traffic.remote_out);
  // Whatever leaves a tile is read from its memory, and whatever arrives is written there.
  const double moved = sent + received + host + remote + 2 * as_double(traffic.link);
  const double wire_length = std::sqrt(m_relative_area);

  Energy energy;
  energy[Matrix] = flops_per_mac * flop_joules(counters.matrix_macs);
  energy[Vector] = flop_joules(counters.vector_flops);
  energy[Sram] =
      (as_double(counters.loaded) + as_double(counters.stored) + moved) * m_sram_byte_joules;
  energy[Code] =
      static_cast<double>(counters.bundles) * as_double(m_costs.bundle_bytes) * m_sram_byte_joules;
  energy[Exchange] =
      m_voltage_squared * wire_length *
      (sent * joules_of(m_costs.sent_byte) + received * joules_of(m_costs.received_byte));
  energy[Link] = as_double(counters.link_hop_bytes) * joules_of(m_costs.link_byte);
  energy[Host] = host * joules_of(m_costs.host_byte);
  energy[Remote] =
      remote * joules_of(m_machine.remote.attached ? m_costs.attached_byte : m_costs.remote_byte);
  return energy;
}

}  // namespace tilesim::energy
