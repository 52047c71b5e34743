#pragma once

#include "sim/run/result.hpp"

namespace tilesim::report {

/// The cycles of one chip's ops and transfers, on replica 0.
struct ChipLoad {
  Cycles work;  ///< Ops, and moves within the chip.
  Cycles io;    ///< Transfers with the host and remote memory.
  Cycles link;  ///< Collectives, and copies between chips.
  Cycles busy;  ///< The sum of the three, less the IO that IO tiles may hide.
  Count flops = 0;
};

/// The load of each chip of a replica. The result must have been simulated.
std::vector<ChipLoad> chip_loads(const run::Result& result);

/// The first of the chips that are busy for longest.
Count busiest_chip(std::span<const ChipLoad> loads);

/// Useful floating-point operations a second in a steady step, so without a pipeline's filling.
double steady_rate(const run::Result& result);

}  // namespace tilesim::report
