#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tilesim::report {

/// What sets the pace of the resource that binds a run.
struct Limit {
  std::string cause;
  std::vector<std::string> keys;  ///< The machine keys that would lift it, the likeliest first.
};

/// A diagnosis from the totals of a simulated result. It changes no figure.
Limit limit_of(const run::Result& result);

}  // namespace tilesim::report
