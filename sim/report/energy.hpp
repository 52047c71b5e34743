#pragma once

#include "sim/report/json.hpp"
#include "sim/report/table.hpp"
#include "sim/run/result.hpp"

/// Energy and area in the reports.
namespace tilesim::report {

/// Adds the keys `energy` and `area`, each if it is known. A plan has no energy.
void add_energy_and_area(Json& report, const run::Result& result);

/// Energy and area as rows of the text report's summary.
std::vector<TableRow> energy_and_area_rows(const run::Result& result);

}  // namespace tilesim::report
