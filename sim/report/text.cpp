#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "models/core/wording.hpp"
#include "sim/report/chip_loads.hpp"
#include "sim/report/energy.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/limit.hpp"
#include "sim/report/op_tables.hpp"
#include "sim/report/report.hpp"
#include "sim/report/table.hpp"
#include "sim/report/training.hpp"

namespace tilesim::report {
namespace {

constexpr int bar_width = 40;
constexpr double few_tokens = 100;  ///< A lower rate is given with decimals.

std::string tile_time(const hardware::StateCycles& states) {
  const Cycles all = states.total();
  std::vector<TableRow> rows;
  for (std::size_t state = 0; state < hardware::tile_state_names.size(); ++state) {
    if (states.cycles.at(state) == Cycles(0)) {
      continue;
    }
    const double share = ratio(states.cycles.at(state).count(), all.count());
    std::string bar;
    for (auto cells = std::lround(share * bar_width); cells > 0; --cells) {
      bar += "█";
    }
    rows.push_back({rows.empty() ? "Tile time   " : "",
                    std::string(hardware::tile_state_names.at(state)),
                    fmt::format("{:.1f}%", percent * share), bar});
  }
  return table_text(rows, "<<><");
}

std::string bound_text(const run::Simulation& simulation) {
  constexpr std::array<std::string_view, run::resource_names.size()> names{
      "work on the chip", "the host link", "remote memory", "the chip links"};
  const run::Balance& balance = simulation.balance;
  const auto share = [](Cycles part, Cycles whole) {
    return fmt::format("{:.0f}%", percent * ratio(part.count(), whole.count()));
  };
  const Count bound = index(balance.bound());
  const std::string text = fmt::format("{}, busy for {} of the run", names.at(bound),
                                       share(balance.busy.at(bound), simulation.profile.cycles));
  return balance.io == Cycles(0) ? text
                                 : fmt::format("{}; {} of the IO is hidden", text,
                                               share(balance.hidden_io, balance.io));
}

/// Rows on the resource that the run is bound by, if it uses several, and on the busiest chip, if
/// it has several.
std::vector<TableRow> bottleneck_rows(const run::Result& result,
                                      const run::Simulation& simulation) {
  std::vector<TableRow> rows;
  if (std::ranges::count(simulation.balance.busy, Cycles(0)) + 1 <
      std::ssize(run::resource_names)) {
    const Limit limit = limit_of(result);
    rows.push_back({"Bound by", bound_text(simulation)});
    rows.push_back({"", fmt::format("{}; see machine.{}", limit.cause, limit.keys.front())});
  }
  if (const std::vector<ChipLoad> loads = chip_loads(result); loads.size() > 1) {
    const Count chip = busiest_chip(loads);
    const double share = ratio(loads[chip].busy.count(), simulation.profile.cycles.count());
    rows.push_back({"Busiest chip",
                    fmt::format("chip {}, busy for {:.1f}% of the run", chip, percent * share)});
    if (result.run.steps > 1 && result.flops() > 0) {
      rows.push_back({"Steady rate", si_text(steady_rate(result), "FLOP/s")});
    }
  }
  return rows;
}

std::string summary(const run::Result& result, const run::Simulation& simulation) {
  const run::MemoryResult& memory = simulation.memory;
  const Bytes capacity = result.machine.tile.memory;
  std::vector<TableRow> rows{
      {"Fullest tile",
       fmt::format("{} needs {} of {} ({:.1f}%){}", fullest_tile_text(memory, result.machine),
                   size_text(memory.fullest.total()), size_text(capacity),
                   percent * ratio(memory.fullest.total().count(), capacity.count()),
                   memory.fits ? "" : ": it does not fit")},
      {"", memory_users_text(memory.users)}};
  std::ranges::move(bottleneck_rows(result, simulation), std::back_inserter(rows));
  if (const std::optional<run::TokenRates> tokens = result.token_rates()) {
    rows.push_back({"Tokens", fmt::format("{} a second, and the first after {}",
                                          fmt::format("{:.{}f}", tokens->per_second,
                                                      tokens->per_second < few_tokens ? 2 : 0),
                                          si_text(tokens->seconds_to_first, "s"))});
  }
  std::ranges::move(energy_and_area_rows(result), std::back_inserter(rows));
  if (result.checks) {
    rows.push_back(
        {"Values",
         fmt::format("{} for {}, largest error {:.2g}", result.check_passed() ? "correct" : "WRONG",
                     counted(std::ssize(*result.checks), "output"), result.largest_error())});
    if (const Count weak =
            std::ranges::count_if(*result.checks, &run::OutputCheck::proves_little)) {
      rows.push_back({"", fmt::format("that proves little for {}: all zero, infinite or chaotic",
                                      counted(weak, "output"))});
    }
  }
  return tile_time(simulation.profile.all_tiles) + table_text(rows, "<<");
}

/// The summary of a plan, which knows only a lower bound on memory.
std::string bound_summary(const run::Result& result, const run::MemoryBound& bound) {
  const Bytes need =
      result.planned_overflow ? result.planned_overflow->fullest.total() : bound.tile_bytes;
  std::vector<TableRow> rows{
      {"Fullest tile",
       fmt::format("needs {}{} of {}: {}", result.planned_overflow ? "" : "at least ",
                   size_text(need), size_text(result.machine.tile.memory),
                   result.overflows() ? "it does not fit" : "only a run tells whether it fits")}};
  if (result.overflows() && !bound.tensors.empty()) {
    rows.push_back({"", memory_users_text(bound.tensors)});
  }
  std::ranges::move(energy_and_area_rows(result), std::back_inserter(rows));
  return table_text(rows, "<<");
}

std::string rates_text(const run::Result& result, Cycles cycles) {
  std::string text = result.run.steps > 1 ? " for " + counted(result.run.steps, "step") : "";
  text += result.run.replicas > 1 ? " on " + counted(result.run.replicas, "replica") : "";
  if (result.flops() > 0 && cycles > Cycles(0)) {
    text += ", " +
            si_text(static_cast<double>(result.flops()) / result.machine.seconds(cycles), "FLOP/s");
  }
  return text;
}

/// The whole gap of the op that has the widest among those with a remedy, and the planners' notes.
std::vector<TableRow> explanations(const run::Result& result) {
  constexpr Count most_notes = 2;
  std::vector<TableRow> rows;
  Cycles widest;
  for (std::size_t i = 0; result.simulation && i < result.ops.size(); ++i) {
    const run::Gap gap(result.simulation->ops[i].cycles, result.ops[i].estimate.cycles);
    const std::string remedy = run::remedy_of(result.ops[i], result.simulation->ops[i]);
    if (!remedy.empty() && gap.total() > widest) {
      widest = gap.total();
      rows = {
          {"Widest gap  ", printable(result.ops[i].name, op_name_width) + ": " + causes_text(gap)},
          {"", remedy}};
    }
  }
  const auto is_elsewhere = [](const run::PlannedOp& op) { return op.chip > 0; };
  if (!result.simulation &&
      (result.run.io_tiles > 0 || std::ranges::any_of(result.ops, is_elsewhere))) {
    rows.push_back({"Note        ", "this adds up what chips or IO tiles may do side by side"});
  }
  for (const std::string& note : result.notes) {
    rows.push_back({"Note        ", note});
  }
  Count op_notes = 0;
  for (const run::PlannedOp& op : result.ops) {
    for (const std::string& note : op.notes) {
      if (++op_notes <= most_notes) {
        rows.push_back({"Note        ", printable(op.name, op_name_width) + ": " + note});
      }
    }
  }
  if (op_notes > most_notes) {
    rows.push_back({"Note        ", fmt::format("--json has {} on ops",
                                                counted(op_notes - most_notes, "more note"))});
  }
  return rows;
}

}  // namespace

std::string text_report(const run::Result& result, std::string_view title) {
  const Machine& machine = result.machine;
  const Cycles cycles = result.simulation
                            ? result.simulation->profile.cycles
                            : result.estimated_cycles() + result.estimated_transfer_cycles();
  const std::string text = fmt::format(
      "{} on {} ({}{} at {})\n{} {}, {}{}{}\n\n{}", printable(title), printable(machine.name),
      machine.chips > 1 ? counted(machine.chips, "chip") + " of " : "",
      counted(machine.tiles, "tile"), si_text(static_cast<double>(machine.clock.count()), "Hz"),
      result.simulation ? "Simulated" : "Estimated", counted(cycles.count(), "cycle"),
      si_text(machine.seconds(cycles), "s"), rates_text(result, cycles),
      result.overflows() ? ", but it does not fit in memory" : "",
      ops_table(result) + transfers_table(result));
  const std::string details =
      (result.training ? training_text(result) : "") +
      (result.simulation ? summary(result, *result.simulation)
                         : bound_summary(result, result.memory_bound.value())) +
      table_text(explanations(result), "<<");
  return text + "\n" + details;
}

}  // namespace tilesim::report
