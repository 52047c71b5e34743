#pragma once

#include "sim/run/result.hpp"

namespace tilesim {

/// Each op's share of what the hardware measured.
std::vector<SimulatedOp> simulated_ops(std::span<const PlannedOp> ops, const Program& program,
                                       const Machine& machine, const Profile& profile,
                                       const Allocation& allocation);

/// The parts of an op are scheduled apart, and reported as one.
Result with_parts_joined(Result result);

}  // namespace tilesim
