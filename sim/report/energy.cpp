#include "sim/report/energy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/energy/area.hpp"
#include "sim/report/figures.hpp"

namespace tilesim::report {
namespace {

constexpr std::string_view energy_basis = "calibrated to public figures, not validated";

Json parts_json(std::span<const std::string_view> names, std::span<const double> parts) {
  Json json = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    json[std::string(names[i])] = parts[i];
  }
  return json;
}

/// "sram 49%, matrix 13%": the largest parts, in order.
std::string shares_text(std::span<const std::string_view> names, std::span<const double> parts,
                        std::size_t most_parts) {
  constexpr double least_percent = 0.5;
  const double whole = std::accumulate(parts.begin(), parts.end(), 0.0);
  std::vector<std::size_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t part) { return parts[part]; });
  std::vector<std::string> shares;
  for (const std::size_t part : std::span(order).first(most_parts)) {
    if (percent * parts[part] > least_percent * whole) {
      shares.push_back(
          fmt::format("{} {:.0f}%", in_words(names[part]), percent * parts[part] / whole));
    }
  }
  return fmt::format("{}", fmt::join(shares, ", "));
}

/// The joules of each token of a language model, or of each sample of a training run.
struct UnitEnergy {
  std::string_view unit;
  double joules = 0;
};

std::vector<UnitEnergy> unit_energies(const run::Result& result, const run::RunEnergy& spent) {
  const double per_step = spent.whole.joules() / static_cast<double>(result.run.steps);
  std::vector<UnitEnergy> units{{"step", per_step}};
  if (result.training && result.training->samples > 0) {
    units.push_back({"sample", per_step / static_cast<double>(*result.training->samples)});
  }
  if (const std::optional<run::TokenRates> tokens = result.token_rates();
      tokens && tokens->per_step > 0) {
    units.push_back({"token", per_step / tokens->per_step});
  }
  return units;
}

/// The energy that belongs to no op or transfer: that of chips which wait, or which the workload
/// leaves unused.
double waiting_joules(const run::Simulation& simulation, const run::RunEnergy& spent) {
  double joules = spent.whole.joules();
  for (const auto* list : {&simulation.ops, &simulation.transfers}) {
    for (const run::SimulatedOp& op : *list) {
      joules -= op.joules;
    }
  }
  constexpr double rounding = 1e-9;
  return joules > rounding * spent.whole.joules() ? joules : 0;
}

Json energy_json(const run::Result& result, const run::RunEnergy& spent) {
  Json json{{"joules", spent.whole.joules()},
            {"watts", spent.watts},
            {"busiest_chip_watts", spent.busiest_chip_watts},
            {"parts", parts_json(energy::energy_part_names, spent.whole.parts)},
            {"waiting_joules", waiting_joules(*result.simulation, spent)}};
  for (const auto& [unit, joules] : unit_energies(result, spent)) {
    json[fmt::format("joules_per_{}", unit)] = joules;
  }
  json["basis"] = energy_basis;
  return json;
}

std::string energy_line(const run::Result& result, const run::RunEnergy& spent) {
  std::string text =
      fmt::format("{} at {}", si_text(spent.whole.joules(), "J"), si_text(spent.watts, "W"));
  if (result.machine.chips > 1) {
    text += fmt::format(" (busiest chip {})", si_text(spent.busiest_chip_watts, "W"));
  }
  if (const std::vector<UnitEnergy> units = unit_energies(result, spent);
      units.size() > 1 || result.run.steps > 1) {
    text += fmt::format(", {} a {}", si_text(units.back().joules, "J"), units.back().unit);
  }
  return fmt::format("{}; {}", text, energy_basis);
}

}  // namespace

void add_energy_and_area(Json& report, const run::Result& result) {
  if (result.simulation && result.simulation->energy) {
    report["energy"] = energy_json(result, *result.simulation->energy);
  }
  if (const std::optional<energy::Area> area = energy::area_of(result.machine)) {
    report["area"] = {{"mm2", area->mm2()},
                      {"parts", parts_json(energy::area_part_names, area->parts)},
                      {"basis", energy_basis}};
  }
}

std::vector<TableRow> energy_and_area_rows(const run::Result& result) {
  constexpr std::size_t most_energy_parts = 5;
  std::vector<TableRow> rows;
  if (result.simulation && result.simulation->energy) {
    const run::RunEnergy& spent = *result.simulation->energy;
    rows.push_back({"Energy", energy_line(result, spent)});
    if (spent.whole.joules() > 0) {
      rows.push_back(
          {"", shares_text(energy::energy_part_names, spent.whole.parts, most_energy_parts)});
    }
  }
  if (const std::optional<energy::Area> area = energy::area_of(result.machine)) {
    const std::string shares =
        shares_text(energy::area_part_names, area->parts, area->parts.size());
    rows.push_back(
        {"Area", fmt::format("{} mm² a chip: {}", figure_text(std::round(area->mm2())), shares)});
  }
  return rows;
}

}  // namespace tilesim::report
