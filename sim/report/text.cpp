#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"
#include "sim/report/table.hpp"

namespace tilesim {
namespace {

constexpr std::size_t most_op_rows = 10;
constexpr std::size_t name_width = 24;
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
  for (const OpId id : result.schedule) {
    const PlannedOp& op = result.ops[index(id)];
    if (op.kind->is_view) {
      continue;
    }
    const auto [entry, is_new] = row_of.try_emplace(op.family, rows.size());
    if (is_new) {
      rows.push_back({op.name});
    } else {
      rows[entry->second].name = op.family;
    }
    rows[entry->second].add(result, index(id));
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

std::string advice_of(const PlannedOp& op, const Machine& machine) {
  return fmt::format("{}: op '{}' {}", op.origin.text(), printable(op.name), op.advice(machine));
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

std::optional<std::string> memory_advice(const Result& result) {
  for (const PlannedOp& op : result.ops) {
    if (op.advice && op.estimate.temp_bytes > result.machine.tile.memory) {
      return advice_of(op, result.machine);
    }
  }
  if (!result.simulation) {
    return std::nullopt;
  }
  for (const Tenant& tenant : result.simulation->memory.tenants) {
    const auto op = std::ranges::find(result.ops, tenant.owner, &PlannedOp::owner);
    if (op != result.ops.end() && op->advice) {
      return advice_of(*op, result.machine);
    }
  }
  return std::nullopt;
}

std::string check_message(std::span<const OutputCheck> checks) {
  const OutputCheck& wrong = *std::ranges::find_if_not(checks, &OutputCheck::passed);
  return fmt::format(
      "check failed: output '{}' is {:.3g} from the reference, and may be {:.3g}; if its partials "
      "overflow or lose precision, widen their type, and otherwise please report it",
      printable(wrong.name), wrong.error, wrong.tolerance);
}

}  // namespace tilesim
