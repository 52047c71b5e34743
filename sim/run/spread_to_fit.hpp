#pragma once

#include <memory>

#include "sim/run/build.hpp"

namespace tilesim::run {

/// Automatic placement counts only tensors, so code and temporaries may still overflow a chip. If
/// they do in this allocated build, the job is placed again with less on the chips that overflow.
///
/// Returns the job that fits, which the build then refers to. Returns null, and leaves the build as
/// it was, if that fits already, if its placement is manual, or if none was found.
std::unique_ptr<const input::Job> spread_to_fit(Build& build, const input::Job& job,
                                                const BuildOptions& options);

}  // namespace tilesim::run
