#pragma once

#include "models/compiler/compile.hpp"
#include "models/hardware/decoder.hpp"
#include "sim/input/workloads.hpp"
#include "sim/run/result.hpp"

namespace tilesim::run {

/// What a build keeps of its programs' vertices and messages, which are most of its memory.
enum class KeptCode : std::uint8_t {
  All,      ///< For computing values.
  Timings,  ///< For a run that only times.
  None,     ///< For learning whether the job fits.
};

struct BuildOptions {
  KeptCode kept = KeptCode::All;
  compiler::LayoutOptions layout{};
};

/// A compiled job, and where its data lie.
struct Build {
  std::unique_ptr<hardware::Decoder> decoder;
  compiler::Compiled compiled;
  compiler::TempLimits limits;
  std::vector<Allocation> allocations{};  ///< By chip. `allocate` fills this and `memory`.
  MemoryResult memory{};
};

Build compile(const input::Job& job, const BuildOptions& options);
void allocate(Build& build, const input::Job& job);

/// The sum of the estimates of all its ops and transfers.
Cycles estimate_of(const Build& build);

/// If an allocated build overflows, compiles the job again with smaller plans where they are
/// needed. Returns whether that made it fit. Otherwise the build stays as it was.
bool shrink_to_fit(Build& build, const input::Job& job, BuildOptions options);

/// Compiles and allocates a job, and shrinks its plans if it overflows.
Build build_to_fit(const input::Job& job, const BuildOptions& options);

}  // namespace tilesim::run
