#include "sim/run/run_energy.hpp"

#include <fmt/core.h>

#include "models/energy/area.hpp"
#include "sim/input/settings/quantity.hpp"

namespace tilesim::run {
namespace {

/// The joules of the events on one replica's busiest chip, without memory behind a gateway.
double busiest_chip_joules(const hardware::Profile& profile, const Machine& machine,
                           Count replicas) {
  const energy::EnergyPrices prices(machine);
  double most = 0;
  for (const hardware::Counters& counters : profile.chip_counters) {
    const energy::Energy events = prices.of(counters);
    const double elsewhere = machine.remote.attached ? 0 : events[energy::EnergyPart::Remote];
    most = std::max(most, events.joules() - elsewhere);
  }
  return most / static_cast<double>(replicas);
}

/// By owner: the seconds of one replica's chips that its statements take. Where a chip's statements
/// overlap so much that they add up to more than its run, all are scaled down to fit.
std::vector<double> chip_seconds_by_owner(const compiler::Compiled& compiled,
                                          const hardware::Profile& profile,
                                          const Machine& machine) {
  std::vector<double> seconds(compiled.tasks.size());
  std::span<const hardware::StatementCycles> measured = profile.statements;
  for (std::size_t chip = 0; chip < compiled.programs.size(); ++chip) {
    const auto& statements = compiled.programs[chip].statements;
    const Cycles run = std::max(profile.chip_cycles[chip], Cycles(1));
    Cycles sum;
    for (const hardware::StatementCycles& cycles : measured.first(statements.size())) {
      sum += cycles.total;
    }
    const double scale = machine.seconds(run) / machine.seconds(std::max(sum, run));
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (statements[i].owner != no_owner) {
        seconds[index(statements[i].owner)] += scale * machine.seconds(measured[i].total);
      }
    }
    measured = measured.subspan(statements.size());
  }
  return seconds;
}

}  // namespace

std::optional<RunEnergy> energy_of_run(const hardware::Profile& profile, const Machine& machine,
                                       Count replicas) {
  if (!machine.energy.known) {
    return std::nullopt;
  }
  const energy::EnergyPrices prices(machine);
  const double seconds = machine.seconds(profile.cycles);
  const double all_idle_watts = prices.idle_watts() * static_cast<double>(machine.chips);
  RunEnergy spent{prices.of(profile.counters), all_idle_watts, prices.idle_watts()};
  if (profile.cycles > Cycles(0)) {
    spent.watts += spent.whole.joules() / seconds;
    spent.busiest_chip_watts += busiest_chip_joules(profile, machine, replicas) / seconds;
  }
  spent.whole[energy::EnergyPart::Idle] = all_idle_watts * seconds;
  return spent;
}

void add_task_energies(std::span<SimulatedOp> tasks, const compiler::Compiled& compiled,
                       const hardware::Profile& profile, const Machine& machine, Count replicas) {
  if (!machine.energy.known) {
    return;
  }
  const energy::EnergyPrices prices(machine);
  const double idle_watts = prices.idle_watts() * static_cast<double>(replicas);
  const std::vector<double> seconds = chip_seconds_by_owner(compiled, profile, machine);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const compiler::PlannedTask& task = compiled.tasks[i];
    const Count owner = index(task.owner);
    double joules = idle_watts * seconds[owner];
    if (owner < std::ssize(profile.owner_counters)) {
      joules += prices.of(profile.owner_counters[owner]).joules();
    }
    tasks[i].joules = joules * static_cast<double>(task.share.size()) /
                      static_cast<double>(std::max<Count>(task.whole, 1));
  }
}

std::vector<std::string> area_notes(const Machine& machine) {
  const std::optional<energy::Area> area = energy::area_of(machine);
  const double largest = energy::mm2_of(machine.area.largest_die);
  if (!area || area->mm2() <= largest) {
    return {};
  }
  return {fmt::format(
      "the die's area of {:.0f} mm² is past the largest that can be printed, {:.0f} mm² "
      "(area.largest_die)",
      area->mm2(), largest)};
}

std::vector<std::string> energy_notes(const RunEnergy& spent, const Machine& machine) {
  std::vector<std::string> notes;
  if (const double rating = energy::watts_of(machine.energy.rating);
      spent.busiest_chip_watts > rating) {
    notes.push_back(fmt::format(
        "a chip's mean power of {:.0f} W is past its rating of {:.0f} W (energy.rating); a real "
        "one would lower its clock, which is not simulated",
        spent.busiest_chip_watts, rating));
  }
  if (const Hertz meant = machine.energy.voltage_clock; machine.clock != meant) {
    notes.push_back(
        fmt::format("the voltage is still that for {}, which {}; set energy.voltage too",
                    input::write_quantity(meant.count(), input::Dimension::Frequency),
                    machine.clock > meant ? "flatters the energy of a faster clock"
                                          : "overstates the energy of a slower clock"));
  }
  return notes;
}

}  // namespace tilesim::run
