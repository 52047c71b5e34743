#include "sim/run/build.hpp"

#include "models/compiler/fit.hpp"
#include "models/core/parallel.hpp"
#include "sim/run/measured.hpp"
#include "sim/run/training_memory.hpp"

namespace tilesim::run {
namespace {

/// Searches for the limits on plans with which a job fits, and loses least time.
class FitSearch {
 public:
  FitSearch(const input::Job& job, BuildOptions options)
      : m_job(job), m_options(std::move(options)) {}

  /// Lowers the limits in small steps while compiling is cheap, and then in large ones for as long
  /// as they bring the fullest tile clearly nearer to fitting.
  std::optional<Build> run(const Build& quickest) {
    constexpr Count most_large_steps = 6;
    constexpr Count work_for_small_steps = 150'000;
    const Bytes memory = m_job.machine.tile.memory;
    std::optional<Build> over;
    for (Count large_steps = 0, work = 0; large_steps < most_large_steps;) {
      const Build& last = over ? *over : quickest;
      work += work_of(last);
      // New plans also move the weights and change the code, so each large step aims 1% lower.
      const compiler::FitStep step{memory - Bytes(memory.count() / 100) * large_steps,
                                   work <= work_for_small_steps};
      const std::optional<compiler::TempLimits> limits = compiler::tighter_limits(
          last.limits, m_job.workload.schedule, last.compiled, last.allocations, step);
      if (!limits) {
        break;
      }
      Build next = build_with(*limits);
      if (next.memory.fits) {
        return step.is_small
                   ? std::move(next)
                   : relaxed(std::move(next),
                             compiler::bytes_taken(*limits, m_job.workload.schedule, last.compiled),
                             estimate_of(last));
      }
      large_steps += step.is_small ? 0 : 1;
      if (large_steps > 1 && !is_promising(last, next)) {
        break;
      }
      over = std::move(next);
    }
    return std::nullopt;
  }

 private:
  /// What compiling costs, in statements times tiles. A clock would make results differ between
  /// computers.
  Count work_of(const Build& build) const {
    Count statements = 0;
    for (const Program& program : build.compiled.programs) {
      statements += std::ssize(program.statements);
    }
    return statements * m_job.machine.tiles;
  }

  Bytes excess_of(const Build& build) const {
    return build.memory.fullest.total() - m_job.machine.tile.memory;
  }

  bool is_promising(const Build& last, const Build& next) const {
    constexpr Count percent_left = 80;
    constexpr Count percent_of_a_near_miss = 5;
    return excess_of(next) * 100 <= std::max(excess_of(last) * percent_left,
                                             m_job.machine.tile.memory * percent_of_a_near_miss);
  }

  Build build_with(compiler::TempLimits limits) {
    m_options.layout.temp_limits = std::move(limits);
    Build build = compile(m_job, m_options);
    allocate(build, m_job);
    return build;
  }

  /// The last step may have gone further than it had to. This bisects between the plans that fit
  /// and those that did not, while the time between them matters.
  Build relaxed(Build fitting, compiler::TempLimits too_much, Cycles too_quick) {
    constexpr Count most_attempts = 3;
    constexpr Count percent_worth_trying = 103;
    compiler::TempLimits enough =
        compiler::bytes_taken(fitting.limits, m_job.workload.schedule, fitting.compiled);
    for (Count attempt = 0;
         attempt < most_attempts && estimate_of(fitting) * 100 > too_quick * percent_worth_trying;
         ++attempt) {
      Build between = build_with(compiler::halfway(enough, too_much));
      if (between.memory.fits) {
        enough = between.limits;
        if (estimate_of(between) < estimate_of(fitting)) {
          fitting = std::move(between);
        }
      } else {
        too_much = between.limits;
        too_quick = estimate_of(between);
      }
    }
    return fitting;
  }

  const input::Job& m_job;
  BuildOptions m_options;
};

}  // namespace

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
  return {std::move(decoder), std::move(compiled), options.layout.temp_limits};
}

void allocate(Build& build, const input::Job& job) {
  const MemorySharing sharing =
      job.workload.run.isolate ? MemorySharing::Alone : MemorySharing::Shared;
  const std::vector<Program>& programs = build.compiled.programs;
  build.allocations.resize(programs.size());
  for_each_in_parallel(std::ssize(programs), [&](Count chip) {
    build.allocations[chip] = tilesim::allocate(programs[chip], job.machine, sharing);
  });
  build.memory = memory_of(build.compiled, build.allocations, job.machine);
  if (job.workload.run.train) {
    build.memory.training = training_memory_of(job.workload, build.compiled.programs,
                                               build.allocations, build.memory.fullest_tile);
  }
}

Cycles estimate_of(const Build& build) {
  Cycles cycles;
  for (const compiler::PlannedTask& task : build.compiled.tasks) {
    cycles += task.estimate.cycles.total();
  }
  return cycles;
}

bool shrink_to_fit(Build& build, const input::Job& job, BuildOptions options) {
  if (build.memory.fits ||
      memory_bound(job.workload, job.machine).tile_bytes > job.machine.tile.memory) {
    return false;
  }
  std::optional<Build> smaller = FitSearch(job, std::move(options)).run(build);
  if (smaller) {
    smaller->memory.unshrunk_need = build.memory.fullest.total();
    build = std::move(*smaller);
  }
  return smaller.has_value();
}

Build build_to_fit(const input::Job& job, const BuildOptions& options) {
  Build build = compile(job, options);
  allocate(build, job);
  shrink_to_fit(build, job, options);
  return build;
}

}  // namespace tilesim::run
