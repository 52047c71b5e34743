#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"
#include "sim/report/table.hpp"

namespace tilesim {
namespace {

constexpr std::size_t most_op_rows = 10;
constexpr std::size_t name_width = 24;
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

std::string cause_text(const Gap& gap, Count cause) {
  std::string name(gap_cause_names.at(cause));
  std::ranges::replace(name, '_', ' ');
  return fmt::format("{} {}", name, signed_text(gap.by_activity.at(cause).count()));
}

std::string cause_text(const Gap& gap) {
  return gap.total() == Cycles(0) ? "-" : cause_text(gap, index(gap.largest_cause()));
}

/// The few that open the gap most.
std::string causes_text(const Gap& gap) {
  constexpr std::size_t most_causes = 3;
  std::vector<Count> causes(activity_count);
  std::iota(causes.begin(), causes.end(), 0);
  std::ranges::stable_sort(causes, std::greater{},
                           [&](Count cause) { return gap.by_activity.at(cause); });
  std::vector<std::string> parts;
  for (const Count cause : std::span(causes).first(most_causes)) {
    parts.push_back(cause_text(gap, cause));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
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

/// The ops of one family, or of all the others.
struct OpRow {
  std::string name;
  OpTotals totals{};
  std::vector<Count> ops{};

  void add(const Result& result, Count op) {
    totals.add(result, op);
    ops.push_back(op);
  }
};

/// In the order in which they first run. Views take no time, and are left out.
std::vector<OpRow> rows_by_family(const Result& result) {
  std::vector<OpRow> rows;
  std::map<std::string_view, std::size_t> row_of;
  std::set<Count> seen;
  for (const auto& [name, id] : result.schedule) {
    const PlannedOp& op = result.ops[id];
    if (op.kind->is_view || !seen.insert(id).second) {
      continue;
    }
    const auto [entry, is_new] = row_of.try_emplace(op.family, rows.size());
    if (is_new) {
      rows.push_back({op.name});
    } else {
      rows[entry->second].name = op.family;
    }
    rows[entry->second].add(result, id);
  }
  return rows;
}

/// Keeps the longest rows, and joins the rest into one.
std::vector<OpRow> shortened(const Result& result, const std::vector<OpRow>& rows) {
  const auto length = [&](std::size_t row) {
    const OpTotals& totals = rows[row].totals;
    return (result.simulation ? totals.simulated : totals.estimated).total();
  };
  std::vector<std::size_t> positions(rows.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, std::greater{}, length);
  std::sort(positions.begin(), positions.begin() + most_op_rows - 1);
  std::vector<OpRow> kept;
  OpRow others;
  for (const std::size_t row : positions) {
    if (kept.size() + 1 < most_op_rows) {
      kept.push_back(rows[row]);
    } else {
      std::ranges::for_each(rows[row].ops, [&](Count op) { others.add(result, op); });
    }
  }
  others.name = counted(std::ssize(others.ops), "other op");
  kept.push_back(std::move(others));
  return kept;
}

std::string ops_table(const Result& result) {
  std::vector<TableRow> table{
      result.simulation
          ? TableRow{"op", "cycles", "estimate", "gap", "largest cause", "temp B", "est. B"}
          : TableRow{"op", "estimated cycles", "temp B", "compute sets"}};
  const std::vector<OpRow> rows = rows_by_family(result);
  for (const OpRow& row : rows.size() > most_op_rows ? shortened(result, rows) : rows) {
    table.push_back(row.totals.row(result, printable(row.name, name_width)));
  }
  if (rows.size() > 1) {
    OpTotals all;
    for (Count op = 0; op < std::ssize(result.ops); ++op) {
      all.add(result, op);
    }
    table.push_back(all.row(result, "all"));
  }
  return table_text(table, result.simulation ? "<>>><>>" : "<>>>");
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
    if (const Count weak = std::ranges::count_if(*result.checks, &OutputCheck::proves_little)) {
      rows.push_back({"", fmt::format("that proves little for {}: all zero, infinite or chaotic",
                                      counted(weak, "output"))});
    }
  }
  return tile_time(simulation.profile.all_tiles) + table_text(rows, "<<");
}

std::string rates_text(const Result& result, Cycles cycles) {
  std::string text = result.steps > 1 ? " for " + counted(result.steps, "step") : "";
  if (result.flops() > 0 && cycles > Cycles(0)) {
    text += ", " +
            si_text(static_cast<double>(result.flops()) / result.machine.seconds(cycles), "FLOP/s");
  }
  return text;
}

/// The whole gap of the op that has the widest among those with a remedy, and the planners' notes.
std::vector<TableRow> explanations(const Result& result) {
  constexpr std::size_t most_notes = 2;
  std::vector<TableRow> rows;
  Cycles widest;
  for (std::size_t i = 0; result.simulation && i < result.ops.size(); ++i) {
    const Gap gap(result.simulation->ops[i].cycles, result.ops[i].estimate.cycles);
    const std::string remedy = remedy_of(result.ops[i], result.simulation->ops[i]);
    if (!remedy.empty() && gap.total() > widest) {
      widest = gap.total();
      rows = {{"Widest gap  ", printable(result.ops[i].name, name_width) + ": " + causes_text(gap)},
              {"", remedy}};
    }
  }
  const std::size_t most_rows = rows.size() + most_notes;
  for (const PlannedOp& op : result.ops) {
    for (auto note = op.notes.begin(); note != op.notes.end() && rows.size() < most_rows; ++note) {
      rows.push_back({"Note        ", printable(op.name, name_width) + ": " + *note});
    }
  }
  return rows;
}

}  // namespace

std::string text_report(const Result& result, std::string_view title) {
  const Machine& machine = result.machine;
  const Cycles cycles =
      result.simulation ? result.simulation->profile.cycles : result.estimated_cycles();
  std::string text = fmt::format(
      "{} on {} ({}{} at {})\n{} {}, {}{}\n\n{}", printable(title), printable(machine.name),
      machine.chips > 1 ? counted(machine.chips, "chip") + " of " : "",
      counted(machine.tiles, "tile"), si_text(static_cast<double>(machine.clock.count()), "Hz"),
      result.simulation ? "Simulated" : "Estimated", counted(cycles.count(), "cycle"),
      si_text(machine.seconds(cycles), "s"), rates_text(result, cycles), ops_table(result));
  const std::string details = (result.simulation ? summary(result, *result.simulation) : "") +
                              table_text(explanations(result), "<<");
  text += details.empty() ? "" : "\n" + details;
  return text;
}

}  // namespace tilesim
