#include "sim/run/build.hpp"

#include "models/compiler/fit.hpp"
#include "sim/run/measured.hpp"

namespace tilesim::run {

Build compile(const input::Job& job, const BuildOptions& options) {
  auto decoder = std::make_unique<hardware::Decoder>(job.machine);
  compiler::CompileOptions compiling{options.layout};
  if (options.kept != KeptCode::All) {
    compiling.before_release = [&](const Program& fragment) {
      if (options.kept == KeptCode::Timings) {
        decoder->decode(fragment);
      }
    };
  }
  compiler::Compiled compiled = compiler::compile(job.workload, job.machine, compiling);
  return {std::move(decoder), std::move(compiled)};
}

void allocate(Build& build, const input::Job& job) {
  const MemorySharing sharing =
      job.workload.run.isolate ? MemorySharing::Alone : MemorySharing::Shared;
  for (const Program& program : build.compiled.programs) {
    build.allocations.push_back(tilesim::allocate(program, job.machine, sharing));
  }
  build.memory = memory_of(build.compiled, build.allocations, job.machine);
}

bool shrink_to_fit(Build& build, const input::Job& job, BuildOptions options) {
  constexpr Count most_attempts = 4;
  const Bytes memory = job.machine.tile.memory;
  if (build.memory.fits || memory_bound(job.workload, job.machine).tile_bytes > memory) {
    return false;
  }
  std::optional<Build> smaller;
  for (Count attempt = 0; attempt < most_attempts; ++attempt) {
    const Build& last = smaller ? *smaller : build;
    std::optional<compiler::TempLimits> limits = compiler::tighter_limits(
        options.layout.temp_limits, job.workload.schedule, last.compiled, last.allocations, memory);
    if (!limits) {
      return false;
    }
    options.layout.temp_limits = std::move(*limits);
    smaller.reset();
    smaller = compile(job, options);
    allocate(*smaller, job);
    if (smaller->memory.fits) {
      smaller->memory.unshrunk_need = build.memory.fullest.total();
      build = std::move(*smaller);
      return true;
    }
  }
  return false;
}

Build build_to_fit(const input::Job& job, const BuildOptions& options) {
  Build build = compile(job, options);
  allocate(build, job);
  shrink_to_fit(build, job, options);
  return build;
}

}  // namespace tilesim::run
