#pragma once

#include "sim/report/json.hpp"

namespace tilesim::report {

/// About a kilobyte of a run's JSON report, for a study's page to show: its totals, and its
/// `longest` few ops and transfers, with the repeats of a call joined.
Json report_digest(const Json& report);

}  // namespace tilesim::report
