#include "sim/report/csv.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "sim/report/report.hpp"

namespace tilesim::report {

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) {
    text.insert(0, 1, '\'');
  }
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) {
    return text;
  }
  return fmt::format("\"{}\"", boost::algorithm::replace_all_copy(text, "\"", "\"\""));
}

std::string ops_csv(const run::Result& result) {
  std::string csv = "name,op,flops,compute_sets,estimate_cycles,estimate_temp_bytes";
  csv += result.simulation ? ",cycles,temp_bytes,gap_cycles,largest_cause,joules\n" : "\n";
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    const run::PlannedOp& op = result.ops[i];
    csv += fmt::format("{},{},{},{},{},{}", csv_cell(op.name), op.kind, op.flops, op.compute_sets,
                       op.estimate.cycles.total().count(), op.estimate.temp_bytes.count());
    if (result.simulation) {
      const run::SimulatedOp& simulated = result.simulation->ops[i];
      const run::Gap gap(simulated.cycles, op.estimate.cycles);
      csv += fmt::format(
          ",{},{},{},{}", simulated.cycles.total().count(), simulated.temp_bytes.count(),
          gap.total().count(),
          gap.total() == Cycles(0) ? "" : gap_cause_names.at(index(gap.largest_cause())));
      csv += result.simulation->energy ? fmt::format(",{}", simulated.joules) : ",";
    }
    csv += "\n";
  }
  return csv;
}

}  // namespace tilesim::report
