#include "sim/report/op_tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "models/core/wording.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"
#include "sim/report/short_names.hpp"
#include "sim/report/table.hpp"

namespace tilesim::report {
namespace {

constexpr std::size_t most_op_rows = 10;
constexpr std::size_t op_row_width = 32;

std::string gap_text(Cycles simulated, Cycles estimated) {
  if (estimated == Cycles(0)) {
    return "-";
  }
  const double share = ratio((simulated - estimated).count(), estimated.count());
  return signed_text(std::lround(percent * share)) + "%";
}

std::string cause_text(const run::Gap& gap, Count cause) {
  // The key's own name is easily taken for the phase `rearrange`, which holds only some copies.
  const std::string name =
      cause == index(Activity::Rearranging) ? "copies" : in_words(gap_cause_names.at(cause));
  return fmt::format("{} {}", name, signed_text(gap.by_activity.at(cause).count()));
}

std::string cause_text(const run::Gap& gap) {
  return gap.total() == Cycles(0) ? "-" : cause_text(gap, index(gap.largest_cause()));
}

/// The summed figures of several ops.
struct OpTotals {
  compiler::Breakdown simulated;
  compiler::Breakdown estimated;
  Bytes temp_bytes;
  Bytes estimated_temp_bytes;
  Count compute_sets = 0;
  double joules = 0;

  void add(const run::Result& result, Count op) {
    const run::PlannedOp& planned = result.ops[op];
    const run::SimulatedOp ran =
        result.simulation ? result.simulation->ops[op] : run::SimulatedOp{};
    for (Count i = 0; i < activity_count; ++i) {
      const auto activity = id_at<Activity>(i);
      simulated.add("", activity, ran.cycles.of(activity));
      estimated.add("", activity, planned.estimate.cycles.of(activity));
    }
    joules += ran.joules;
    temp_bytes = std::max(temp_bytes, ran.temp_bytes);
    estimated_temp_bytes = std::max(estimated_temp_bytes, planned.estimate.temp_bytes);
    compute_sets += planned.leads_group ? planned.compute_sets : 0;
  }

  TableRow row(const run::Result& result, const std::string& name, std::string_view kind) const {
    const std::string estimate = with_commas(estimated.total().count());
    if (!result.simulation) {
      return {name, std::string(kind), estimate, with_commas(estimated_temp_bytes.count()),
              with_commas(compute_sets)};
    }
    TableRow cells{name,
                   std::string(kind),
                   with_commas(simulated.total().count()),
                   estimate,
                   gap_text(simulated.total(), estimated.total()),
                   cause_text({simulated, estimated}),
                   with_commas(temp_bytes.count()),
                   with_commas(estimated_temp_bytes.count())};
    if (result.simulation->energy) {
      cells.push_back(si_text(joules, "J"));
    }
    return cells;
  }
};

/// The ops of one family, or of all the others.
struct OpRow {
  std::string name;
  std::string_view kind{};
  OpTotals totals{};
  std::vector<Count> ops{};

  void add(const run::Result& result, Count op) {
    totals.add(result, op);
    ops.push_back(op);
  }
};

/// Whether an op is a view that takes no time. The only view with work is a concat that appends.
bool is_free_view(const run::PlannedOp& op) {
  return op.is_view && op.estimate.cycles.total() == Cycles(0);
}

/// A row per family, in the order in which they first run. Views that take no time are left out.
std::vector<OpRow> rows_by_family(const run::Result& result) {
  std::vector<OpRow> rows;
  std::map<std::string_view, std::size_t> row_of;
  std::set<Count> seen;
  for (const run::ScheduledOp& scheduled : result.schedule) {
    if (!scheduled.op || is_free_view(result.ops[*scheduled.op]) ||
        !seen.insert(*scheduled.op).second) {
      continue;
    }
    const Count id = *scheduled.op;
    const run::PlannedOp& op = result.ops[id];
    const auto [entry, is_new] = row_of.try_emplace(op.family, rows.size());
    if (is_new) {
      rows.push_back({op.name, op.kind});
    } else {
      rows[entry->second].name = op.family;
    }
    rows[entry->second].add(result, id);
  }
  return rows;
}

/// Keeps the longest rows, and joins the rest into one.
std::vector<OpRow> shortened(const run::Result& result, const std::vector<OpRow>& rows) {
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

/// The transfers of one kind.
struct TransferRow {
  std::vector<std::string_view> names;
  Bytes bytes;
  Cycles simulated;
  Cycles estimated;

  /// State that is updated in place, for one, moves nothing.
  bool is_free() const {
    return bytes == Bytes(0) && simulated == Cycles(0) && estimated == Cycles(0);
  }

  std::string names_text() const {
    return names.size() == 1 ? std::string(names.front())
                             : fmt::format("{} and {} more", names.front(), names.size() - 1);
  }
};

}  // namespace

std::string causes_text(const run::Gap& gap) {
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

std::string ops_table(const run::Result& result) {
  std::vector<TableRow> table{
      result.simulation
          ? TableRow{"op", "type", "cycles", "estimate", "gap", "largest cause", "temp B", "est. B"}
          : TableRow{"op", "type", "estimated cycles", "temp B", "compute sets"}};
  if (result.simulation && result.simulation->energy) {
    table.front().emplace_back("energy");
  }
  const std::vector<OpRow> rows = rows_by_family(result);
  const std::vector<OpRow> shown = rows.size() > most_op_rows ? shortened(result, rows) : rows;
  std::vector<std::string> names;
  std::ranges::transform(shown, std::back_inserter(names), &OpRow::name);
  names = short_names(names, op_row_width);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    table.push_back(shown[i].totals.row(result, names[i], shown[i].kind));
  }
  if (rows.size() > 1) {
    OpTotals all;
    for (Count op = 0; op < std::ssize(result.ops); ++op) {
      all.add(result, op);
    }
    table.push_back(all.row(result, "all", ""));
  }
  return table_text(table, result.simulation ? "<<>>><>>>" : "<<>>>");
}

std::string transfers_table(const run::Result& result) {
  std::map<std::string_view, TransferRow> by_kind;
  for (std::size_t i = 0; i < result.transfers.size(); ++i) {
    const run::PlannedOp& transfer = result.transfers[i];
    TransferRow& row = by_kind[transfer.kind];
    row.names.push_back(transfer.name);
    row.bytes += transfer.bytes;
    row.estimated += transfer.estimate.cycles.total();
    row.simulated += result.simulation ? result.simulation->transfers[i].cycles.total() : Cycles(0);
  }
  std::erase_if(by_kind, [](const auto& entry) { return entry.second.is_free(); });
  std::vector<TableRow> table{{"transfer", "cycles", "estimate", "gap", "bytes", "of"}};
  for (const std::string_view kind : compiler::task_kind_names) {
    if (const auto found = by_kind.find(kind); found != by_kind.end()) {
      const TransferRow& row = found->second;
      table.push_back({std::string(kind), with_commas(row.simulated.count()),
                       with_commas(row.estimated.count()), gap_text(row.simulated, row.estimated),
                       row.bytes > Bytes(0) ? size_text(row.bytes) : "-",
                       printable(row.names_text(), op_name_width)});
    }
  }
  if (by_kind.empty()) {
    return "";
  }
  if (result.simulation) {
    return "\n" + table_text(table, "<>>>><");
  }
  for (TableRow& row : table) {  // A plan has no simulated cycles, and so no gap.
    enum Column : std::uint8_t { Kind, Simulated, Estimated, Gap, Size, Names };
    row = {row[Kind], row[Estimated], row[Size], row[Names]};
  }
  return "\n" + table_text(table, "<>><");
}

}  // namespace tilesim::report
