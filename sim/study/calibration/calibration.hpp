#pragma once

#include <ostream>

#include "sim/report/json.hpp"
#include "sim/study/calibration/trials.hpp"

namespace tilesim::study {

inline constexpr int calibration_version = 1;

struct CalibrationOptions {
  FittedKeys keys;
  Count folds = 0;  ///< The groups of points that are left out in turn.
  Count jobs = 1;
};

/// Fits machine keys to a study's measurements. docs/studies.md defines the document. If the
/// user interrupts, it throws an Interruption.
report::Json calibrate(const Study& study, const CalibrationOptions& options,
                       std::ostream* terminal);

/// The machine file, with the fit's errors and findings as comments.
std::string calibration_text(const report::Json& document);

/// A sentence for each key that is not settled, and for each measurement that was ignored.
std::vector<std::string> calibration_warnings(const report::Json& document);

}  // namespace tilesim::study
