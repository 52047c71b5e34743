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
    return percent_text(part.count(), whole.count(), 0);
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
  const auto is_used = [](Cycles busy) { return busy != Cycles(0); };
  if (std::ranges::count_if(simulation.balance.busy, is_used) > 1) {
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

std::string tokens_text(const run::TokenRates& tokens) {
  constexpr double few_tokens = 100;  // A lower rate is given with decimals.
  const std::string rate = tokens.per_second < few_tokens
                               ? fmt::format("{:.2f}", tokens.per_second)
                               : with_commas(std::llround(tokens.per_second));
  return fmt::format("{} a second, and the first after {}", rate,
                     si_text(tokens.seconds_to_first, "s"));
}

/// A row that names the outputs which a wrong program might have passed too, if there are any.
void add_weak_checks(std::vector<TableRow>& rows, std::span<const std::string> names,
                     std::string_view reason) {
  constexpr std::size_t most_names = 3;
  if (names.empty()) {
    return;
  }
  const std::string more =
      names.size() > most_names ? fmt::format(" and {} more", names.size() - most_names) : "";
  rows.push_back({"", fmt::format("that proves little for '{}'{}: {}",
                                  fmt::join(at_most(most_names, names), "', '"), more, reason)});
}

std::vector<TableRow> check_rows(const run::Result& result,
                                 std::span<const run::OutputCheck> checks) {
  std::vector<TableRow> rows{
      {"Values",
       fmt::format("{} for {}, largest error {:.2g}", result.check_passed() ? "correct" : "WRONG",
                   counted(std::ssize(checks), "output"), result.largest_error())}};
  std::vector<std::string> blank;
  std::vector<std::string> sensitive;
  for (const run::OutputCheck& check : checks) {
    if (check.proves_little()) {
      (check.is_blank ? blank : sensitive).push_back(printable(check.name, op_name_width));
    }
  }
  add_weak_checks(rows, blank, "the reference is all zero or infinite");
  add_weak_checks(rows, sensitive, "rounding alone may cause an error of over 50%");
  return rows;
}

std::string run_summary(const run::Result& result, const run::Simulation& simulation) {
  const run::MemoryResult& memory = simulation.memory;
  const Bytes need = memory.fullest.total();
  const Bytes capacity = result.machine.tile.memory;
  std::vector<TableRow> rows{
      {"Fullest tile",
       fmt::format("{} needs {} of {} ({}){}", fullest_tile_text(memory, result.machine),
                   size_text(need), size_text(capacity),
                   percent_text(need.count(), capacity.count()),
                   memory.fits ? "" : ": it does not fit")},
      {"", memory_users_text(memory.users)}};
  std::ranges::move(bottleneck_rows(result, simulation), std::back_inserter(rows));
  if (const std::optional<run::TokenRates> tokens = result.token_rates()) {
    rows.push_back({"Tokens", tokens_text(*tokens)});
  }
  std::ranges::move(energy_and_area_rows(result), std::back_inserter(rows));
  if (result.checks) {
    std::ranges::move(check_rows(result, *result.checks), std::back_inserter(rows));
  }
  return tile_time(simulation.profile.all_tiles) + table_text(rows, "<<");
}

/// The summary of a plan, which knows only a lower bound on memory.
std::string plan_summary(const run::Result& result, const run::MemoryBound& bound) {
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

/// The causes of the widest gap that has a remedy, and that remedy. Empty if no op has one.
std::vector<TableRow> widest_gap_rows(const run::Result& result,
                                      const run::Simulation& simulation) {
  std::vector<TableRow> rows;
  Cycles widest;
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    const run::PlannedOp& op = result.ops[i];
    const run::Gap gap(simulation.ops[i].cycles, op.estimate.cycles);
    const std::string remedy = run::remedy_of(op, simulation.ops[i]);
    if (!remedy.empty() && gap.total() > widest) {
      widest = gap.total();
      rows = {{"Widest gap  ", printable(op.name, op_name_width) + ": " + causes_text(gap)},
              {"", remedy}};
    }
  }
  return rows;
}

/// The notes on the whole run, and the first few on its ops.
std::vector<std::string> notes_to_show(const run::Result& result) {
  constexpr Count most_op_notes = 2;
  std::vector<std::string> notes;
  const auto is_elsewhere = [](const run::PlannedOp& op) { return op.chip > 0; };
  const bool may_overlap = result.run.io_tiles > 0 || std::ranges::any_of(result.ops, is_elsewhere);
  if (!result.simulation && may_overlap) {
    notes.emplace_back("this adds up what chips or IO tiles may do side by side");
  }
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  Count op_notes = 0;
  for (const run::PlannedOp& op : result.ops) {
    for (const std::string& note : op.notes) {
      if (++op_notes <= most_op_notes) {
        notes.push_back(printable(op.name, op_name_width) + ": " + note);
      }
    }
  }
  if (op_notes > most_op_notes) {
    notes.push_back(
        fmt::format("--json has {} on ops", counted(op_notes - most_op_notes, "more note")));
  }
  return notes;
}

std::string explanations(const run::Result& result) {
  std::vector<TableRow> rows;
  if (result.simulation) {
    rows = widest_gap_rows(result, *result.simulation);
  }
  for (const std::string& note : notes_to_show(result)) {
    rows.push_back({"Note        ", note});
  }
  return table_text(rows, "<<");
}

/// As in "gc200 (2 chips of 1,472 tiles at 1.33 GHz)".
std::string machine_summary(const Machine& machine) {
  return fmt::format("{} ({}{} at {})", printable(machine.name),
                     machine.chips > 1 ? counted(machine.chips, "chip") + " of " : "",
                     counted(machine.tiles, "tile"),
                     si_text(static_cast<double>(machine.clock.count()), "Hz"));
}

/// The simulated or estimated time of the whole run.
std::string headline(const run::Result& result) {
  const Cycles cycles = result.simulation
                            ? result.simulation->profile.cycles
                            : result.estimated_cycles() + result.estimated_transfer_cycles();
  return fmt::format("{} {}, {}{}{}", result.simulation ? "Simulated" : "Estimated",
                     counted(cycles.count(), "cycle"), si_text(result.machine.seconds(cycles), "s"),
                     rates_text(result, cycles),
                     result.overflows() ? ", but it does not fit in memory" : "");
}

}  // namespace

std::string text_report(const run::Result& result, std::string_view title) {
  std::string text = fmt::format("{} on {}\n{}\n\n", printable(title),
                                 machine_summary(result.machine), headline(result));
  text += ops_table(result) + transfers_table(result) + "\n";
  if (result.training) {
    text += training_text(result);
  }
  text += result.simulation ? run_summary(result, *result.simulation)
                            : plan_summary(result, result.memory_bound.value());
  return text + explanations(result);
}

}  // namespace tilesim::report
