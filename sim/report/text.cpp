#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"
#include "sim/report/table.hpp"

namespace tilesim {
namespace {

constexpr std::size_t most_op_rows = 10;
constexpr std::size_t name_width = 22;
constexpr std::size_t most_tenants = 3;
constexpr int bar_width = 40;
constexpr double percent = 100;

double ratio(Count part, Count whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string gap_text(Cycles simulated, Cycles estimated) {
  if (estimated == Cycles(0)) {
    return "-";
  }
  const double share = ratio((simulated - estimated).count(), estimated.count());
  return signed_text(std::lround(percent * share)) + "%";
}

std::string cause_text(const Gap& gap) {
  if (gap.total() == Cycles(0)) {
    return "-";
  }
  const Count cause = index(gap.largest_cause());
  std::string name(gap_cause_names.at(cause));
  std::ranges::replace(name, '_', ' ');
  return fmt::format("{} {}", name, signed_text(gap.by_activity.at(cause).count()));
}

/// The ops to show, in the order in which they run: all of them, or else the longest.
std::vector<Count> shown_ops(const Result& result) {
  std::vector<Count> positions(result.schedule.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (positions.size() > most_op_rows) {
    std::ranges::stable_sort(positions, std::greater{}, [&](Count position) {
      const Count op = index(result.schedule[position]);
      return (result.simulation ? result.simulation->ops[op].cycles
                                : result.ops[op].estimate.cycles)
          .total();
    });
    positions.resize(most_op_rows - 1);
    std::ranges::sort(positions);
  }
  for (Count& position : positions) {
    position = index(result.schedule[position]);
  }
  return positions;
}

/// Some ops together.
struct OpTotals {
  Breakdown simulated;
  Breakdown estimated;
  Bytes temp_bytes;
  Bytes estimated_temp_bytes;
  Count compute_sets = 0;

  void add(const Result& result, Count op) {
    const PlannedOp& planned = result.ops[op];
    const SimulatedOp ran = result.simulation ? result.simulation->ops[op] : SimulatedOp{};
    for (Count i = 0; i < activity_count; ++i) {
      const auto activity = id_at<Activity>(i);
      simulated.add("", activity, ran.cycles.of(activity));
      estimated.add("", activity, planned.estimate.cycles.of(activity));
    }
    temp_bytes = std::max(temp_bytes, ran.temp_bytes);
    estimated_temp_bytes = std::max(estimated_temp_bytes, planned.estimate.temp_bytes);
    compute_sets += planned.share.begin == 0 ? planned.compute_sets : 0;
  }

  TableRow row(const Result& result, const std::string& name) const {
    const std::string estimate = with_commas(estimated.total().count());
    if (!result.simulation) {
      return {name, estimate, with_commas(estimated_temp_bytes.count()), with_commas(compute_sets)};
    }
    return {name,
            with_commas(simulated.total().count()),
            estimate,
            gap_text(simulated.total(), estimated.total()),
            cause_text({simulated, estimated}),
            with_commas(temp_bytes.count()),
            with_commas(estimated_temp_bytes.count())};
  }
};

std::string ops_table(const Result& result) {
  std::vector<TableRow> rows{
      result.simulation
          ? TableRow{"op", "cycles", "estimate", "gap", "largest cause", "temp B", "est. B"}
          : TableRow{"op", "estimated cycles", "temp B", "compute sets"}};
  const std::vector<Count> shown = shown_ops(result);
  for (const Count op : shown) {
    OpTotals one;
    one.add(result, op);
    one.compute_sets = result.ops[op].compute_sets;
    rows.push_back(one.row(result, printable(result.ops[op].name, name_width)));
  }
  OpTotals others;
  OpTotals all;
  for (Count op = 0; op < std::ssize(result.ops); ++op) {
    all.add(result, op);
    if (std::ranges::find(shown, op) == shown.end()) {
      others.add(result, op);
    }
  }
  if (shown.size() < result.ops.size()) {
    rows.push_back(
        others.row(result, counted(std::ssize(result.ops) - std::ssize(shown), "other op")));
  }
  if (result.ops.size() > 1) {
    rows.push_back(all.row(result, "all"));
  }
  return table_text(rows, result.simulation ? "<>>><>>" : "<>>>");
}

std::string tile_time(const StateCycles& states) {
  const Cycles all = std::accumulate(states.cycles.begin(), states.cycles.end(), Cycles(0));
  std::vector<TableRow> rows;
  for (std::size_t state = 0; state < tile_state_names.size(); ++state) {
    if (states.cycles.at(state) == Cycles(0)) {
      continue;
    }
    const double share = ratio(states.cycles.at(state).count(), all.count());
    std::string bar;
    for (auto cells = std::lround(share * bar_width); cells > 0; --cells) {
      bar += "█";
    }
    rows.push_back({rows.empty() ? "Tile time   " : "", std::string(tile_state_names.at(state)),
                    fmt::format("{:.1f}%", percent * share), bar});
  }
  return table_text(rows, "<<><");
}

std::string tenants_text(const MemoryResult& memory) {
  std::vector<std::string> parts;
  for (const Tenant& tenant :
       std::span(memory.tenants).first(std::min(memory.tenants.size(), most_tenants))) {
    parts.push_back(
        fmt::format("{} {}", printable(tenant.name, 2 * name_width), size_text(tenant.bytes)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string summary(const Result& result, const Simulation& simulation) {
  const MemoryResult& memory = simulation.memory;
  const Bytes capacity = result.machine.tile.memory;
  std::vector<TableRow> rows{
      {"Fullest tile",
       fmt::format("tile {} needs {} of {} ({:.1f}%){}", index(memory.fullest_tile),
                   size_text(memory.fullest.total()), size_text(capacity),
                   percent * ratio(memory.fullest.total().count(), capacity.count()),
                   memory.fits ? "" : ": it does not fit")},
      {"", tenants_text(memory)}};
  if (result.checks) {
    rows.push_back(
        {"Values",
         fmt::format("{} for {}, largest error {:.2g}", result.check_passed() ? "correct" : "WRONG",
                     counted(std::ssize(*result.checks), "output"), result.largest_error())});
  }
  return tile_time(simulation.profile.all_tiles) + table_text(rows, "<<");
}

}  // namespace

std::string text_report(const Result& result, std::string_view title) {
  const Machine& machine = result.machine;
  const Cycles cycles =
      result.simulation ? result.simulation->profile.cycles : result.estimated_cycles();
  std::string text = fmt::format(
      "{} on {} ({}{} at {})\n{} {}, {}\n\n{}", printable(title), printable(machine.name),
      machine.chips > 1 ? counted(machine.chips, "chip") + " of " : "",
      counted(machine.tiles, "tile"), si_text(static_cast<double>(machine.clock.count()), "Hz"),
      result.simulation ? "Simulated" : "Estimated", counted(cycles.count(), "cycle"),
      si_text(machine.seconds(cycles), "s"), ops_table(result));
  if (result.simulation) {
    text += "\n" + summary(result, *result.simulation);
  }
  return text;
}

std::string overflow_message(const MemoryResult& memory, const Machine& machine) {
  return fmt::format(
      "does not fit: tile {} needs {} bytes and has {} ({} of {} over), and its largest tenants "
      "are {}; spread the tensors over more tiles, make them smaller, or raise machine.tile.memory",
      index(memory.fullest_tile), with_commas(memory.fullest.total().count()),
      with_commas(machine.tile.memory.count()), with_commas(memory.tiles_over),
      counted(machine.tiles, "tile"), tenants_text(memory));
}

std::string check_message(std::span<const OutputCheck> checks) {
  const OutputCheck& wrong = *std::ranges::find_if_not(checks, &OutputCheck::passed);
  return fmt::format(
      "check failed: output '{}' is {:.3g} from the reference, and may be {:.3g}; if its partials "
      "overflow or lose precision, widen their type, and otherwise please report it",
      printable(wrong.name), wrong.error, wrong.tolerance);
}

}  // namespace tilesim
