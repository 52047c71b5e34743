#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tilesim::report {

/// The bottleneck within the resource that a run is bound by.
struct Limit {
  std::string cause;
  std::vector<std::string> keys;  ///< The machine keys that would relieve it, the likeliest first.
};

/// Diagnoses the bottleneck from the totals of a simulated result. It is advice, and changes no
/// figure.
Limit limit_of(const run::Result& result);

}  // namespace tilesim::report
