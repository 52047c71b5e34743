#include "sim/run/fitting_training.hpp"

#include <fmt/format.h>

#include "sim/run/build.hpp"
#include "sim/run/memory_savings.hpp"
#include "sim/run/spread_to_fit.hpp"

namespace tilesim::run {
namespace {

/// Slices that double in number, as far as the smallest batch allows.
std::vector<MemorySaving> slicing_savings(const compiler::Workload& workload) {
  constexpr Count most_doublings = 3;
  std::vector<MemorySaving> savings;
  const Count largest = largest_batch_factor(workload);
  for (Count factor = 2 * workload.run.batch.factor;
       factor <= largest && std::ssize(savings) < most_doublings; factor *= 2) {
    savings.push_back(
        {"run.batch_serialization.factor", std::to_string(factor), MemoryPart::Activations});
  }
  return savings;
}

/// First come the savings for whichever is larger, the state or what the forward pass keeps. A
/// sequential pipeline leaves most of its chips idle, and so comes late.
std::vector<MemorySaving> savings_in_order(const input::Job& job, const Result& result) {
  const MemoryParts& parts = result.memory_bound.value().parts;
  const bool is_state_larger = parts[MemoryPart::OptimiserState] >
                               parts[MemoryPart::Activations] + parts[MemoryPart::Stashes];
  std::vector<MemorySaving> savings = exact_savings(result);
  std::ranges::copy(slicing_savings(job.workload), std::back_inserter(savings));
  std::ranges::stable_sort(savings, {}, [&](const MemorySaving& saving) {
    const bool shrinks_smaller = (saving.part == MemoryPart::OptimiserState) != is_state_larger;
    return std::pair(saving.value == "sequential", shrinks_smaller);
  });
  // Rounding changes the trained weights, and so is the last resort.
  std::ranges::copy(rounding_savings(result), std::back_inserter(savings));
  return savings;
}

/// A later value of a key replaces the earlier one.
Assignments with_saving(Assignments assignments, const MemorySaving& saving) {
  std::erase_if(assignments,
                [&](const std::string& known) { return known.starts_with(saving.key + "="); });
  assignments.push_back(saving.assignment());
  return assignments;
}

/// Predicts a changed job's need from its memory bound, which takes no planning, and from what the
/// last compiled job needed beyond its own bound.
class NeedPredictor {
 public:
  NeedPredictor(const input::Job& job, const TileUsage& fullest)
      : m_code(program_bytes(fullest)),
        m_rest(fullest.total() - m_code - memory_bound(job.workload, job.machine).tile_bytes),
        m_factor(job.workload.run.batch.factor) {}

  /// Each slice has its own code.
  Bytes need(Bytes bound, Count factor) const {
    return bound + m_rest + Bytes(scaled(m_code.count(), factor, m_factor));
  }

 private:
  Bytes m_code;
  Bytes m_rest;
  Count m_factor;
};

/// What compiling a job costs. A clock would make the advice differ between computers.
Count compiling_work(const input::Job& job) {
  return job.machine.tiles * std::ssize(job.workload.schedule.graph.ops);
}

/// The work that all the trials together may take. A small job's are quick anyway.
Count budget_for_trials(const input::Job& job) {
  constexpr Count compilations = 2;
  constexpr Count least = 8'000'000;
  return std::max(compiling_work(job) * compilations, least);
}

class TrainingFitSearch {
 public:
  TrainingFitSearch(const input::Job& job, const Result& result,
                    std::function<input::Job(const Assignments&)> job_with)
      : m_job_with(std::move(job_with)),
        m_capacity(job.machine.tile.memory),
        m_predictor(job, result.simulation->memory.fullest),
        m_need(result.simulation->memory.fullest.total()),
        m_least_need(m_need),
        m_budget(budget_for_trials(job)) {}

  std::optional<FitTrial> run(std::span<const MemorySaving> savings,
                              const std::optional<MemorySaving>& by_stages) && {
    constexpr Count most_early_trials = 2;
    for (const MemorySaving& saving : savings) {
      if (!has_fitted() && adopt(saving) && m_need <= m_capacity && m_trials < most_early_trials) {
        try_adopted();
      }
    }
    // Smaller plans may make up for a need that is predicted to be too large.
    if (!has_fitted() && m_untried && m_bound <= m_capacity) {
      try_adopted();
    }
    if (!has_fitted() && by_stages) {
      try_stages(*by_stages);
    }
    return m_nearest;
  }

 private:
  bool has_fitted() const { return m_nearest && m_nearest->fits; }

  /// The job with these changes, unless it is refused.
  std::optional<input::Job> changed_job(const Assignments& assignments) const {
    try {
      return m_job_with(assignments);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  /// Adds a saving to those so far, if it is predicted to help.
  bool adopt(const MemorySaving& saving) {
    const Bytes least_gain(m_capacity.count() / 100);
    const Assignments assignments = with_saving(m_adopted, saving);
    std::optional<input::Job> job = changed_job(assignments);
    if (!job) {
      return false;
    }
    const Bytes bound = memory_bound(job->workload, job->machine).tile_bytes;
    const Bytes need = m_predictor.need(bound, job->workload.run.batch.factor);
    if (need > m_need - least_gain) {
      return false;
    }
    m_adopted = assignments;
    m_untried = std::move(job);
    m_bound = bound;
    m_need = need;
    return true;
  }

  void try_adopted() {
    const input::Job job = std::exchange(m_untried, std::nullopt).value();
    if (const std::optional<TileUsage> fullest = attempt(job, m_adopted)) {
      m_predictor = {job, *fullest};
      m_need = fullest->total();
    }
  }

  /// The pipeline keeps the savings so far, since each may spare it some chips.
  void try_stages(const MemorySaving& by_stages) {
    const MemorySaving recomputation{"train.recompute", "stages"};
    const Assignments assignments = with_saving(with_saving(m_adopted, recomputation), by_stages);
    if (const std::optional<input::Job> job = changed_job(assignments);
        job && job->workload.schedule.spread.may_fit) {
      attempt(*job, assignments);
    }
  }

  /// Takes work from the budget, if that has enough left.
  bool try_to_spend(Count work) {
    if (work > m_budget) {
      return false;
    }
    m_budget -= work;
    return true;
  }

  /// Compiles and allocates a job as a run would. Returns its fullest tile, unless it is refused
  /// or would cost too much.
  std::optional<TileUsage> attempt(const input::Job& job, const Assignments& assignments) {
    constexpr Count compilations_to_shrink = 6;
    if (!try_to_spend(compiling_work(job))) {
      return std::nullopt;
    }
    ++m_trials;
    try {
      Build build = compile(job, {KeptCode::None});
      allocate(build, job);
      if (!build.memory.fits && try_to_spend(compiling_work(job) * compilations_to_shrink)) {
        shrink_to_fit(build, job, {KeptCode::None});
        spread_to_fit(build, job, {KeptCode::None});
      }
      if (const Bytes need = build.memory.fullest.total(); need < m_least_need) {
        m_least_need = need;
        m_nearest =
            trial_of(assignments, fmt::to_string(fmt::join(assignments, " and ")), job, build);
      }
      return build.memory.fullest;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  std::function<input::Job(const Assignments&)> m_job_with;
  Bytes m_capacity;
  NeedPredictor m_predictor;
  Assignments m_adopted;
  std::optional<input::Job> m_untried;  ///< The job with the adopted savings, until it is tried.
  Bytes m_bound;                        ///< The memory bound of the adopted job.
  Bytes m_need;                         ///< Its fullest tile: predicted, or measured by a trial.
  Bytes m_least_need;                   ///< Of the run and of all the trials.
  Count m_budget;                       ///< The work that trials may still take.
  Count m_trials = 0;
  std::optional<FitTrial> m_nearest;
};

}  // namespace

std::optional<FitTrial> find_fitting_training(
    const input::Job& job, const Result& overflowing,
    const std::function<input::Job(const Assignments&)>& job_with) {
  return TrainingFitSearch(job, overflowing, job_with)
      .run(savings_in_order(job, overflowing), saving_by_stages(overflowing));
}

}  // namespace tilesim::run
