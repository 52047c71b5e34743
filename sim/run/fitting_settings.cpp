#include "sim/run/fitting_settings.hpp"

#include <set>

#include <fmt/core.h>

#include "models/core/wording.hpp"
#include "sim/run/fitting_training.hpp"

namespace tilesim::run {
namespace {

/// Changes that are worth a trial.
struct Proposal {
  Assignments assignments;
  std::string description;
  Count factor = 1;  ///< The batch serialisation factor that the job would have.
};

// The search's budget is counted in work: roughly, statements times tiles. It is not measured by a
// clock, so that the advice is the same on every computer.

Count planning_work(const input::Job& job) {
  constexpr Count steps_per_plan = 6;
  return job.machine.tiles * steps_per_plan *
         std::ssize(job.workload.schedule.graph.distinct_operations());
}

/// The work of lowering these plans and allocating their variables.
Count lowering_work(const Result& planned) {
  Count steps = std::ssize(planned.schedule);
  for (const PlannedOp& op : planned.ops) {
    steps += op.compute_sets * planned.run.batch.factor;
  }
  return planned.machine.tiles * steps;
}

Bytes largest_plan_of(const Result& result) {
  Bytes largest;
  for (const PlannedOp& op : result.ops) {
    largest = std::max(largest, op.estimate.temp_bytes);
  }
  return largest;
}

/// Proposes changes from what fills the fullest tile.
class Proposer {
 public:
  Proposer(const input::Job& job, const Result& result)
      : m_job(job),
        m_result(result),
        m_tile(result.simulation->memory.fullest),
        m_capacity(job.machine.tile.memory),
        m_factor(job.workload.run.batch.factor) {}

  /// Likeliest first.
  std::vector<Proposal> proposals() const {
    std::vector<std::optional<Proposal>> all{fewer_slices()};
    const bool tensors_fit = m_result.memory_bound.value().tile_bytes <= m_capacity;
    for (const Count multiplier : {1, 2, 4}) {
      if (tensors_fit) {
        all.push_back(smaller_plans(multiplier));
      }
      all.push_back(more_slices(multiplier));
    }
    std::vector<Proposal> distinct;
    for (const std::optional<Proposal>& proposal : all) {
      if (proposal &&
          std::ranges::count(distinct, proposal->assignments, &Proposal::assignments) == 0) {
        distinct.push_back(*proposal);
      }
    }
    return distinct;
  }

 private:
  /// The memory that neither smaller plans nor more slices can save.
  Bytes fixed_bytes() const {
    return m_tile[Category::AlwaysLive] + m_tile[Category::Stacks] + program_bytes(m_tile);
  }

  /// A tile's share of the inputs or of the outputs that lie on the chip, whichever is more. They
  /// stay whole, however the batch is sliced.
  Bytes unsliced_bytes() const {
    const compiler::Workload& workload = m_job.workload;
    Bytes inputs;
    for (const compiler::Source& source : workload.sources) {
      if (source.traits.location == compiler::Location::Chip && !source.traits.is_weight) {
        inputs += source.type.bytes();
      }
    }
    Bytes outputs;
    for (const compiler::Output& output : workload.graph.outputs) {
      if (output.location == compiler::Location::Chip) {
        outputs += workload.graph[output.value].type.bytes();
      }
    }
    return Bytes(std::max(inputs, outputs).count() /
                 std::ssize(m_result.simulation->memory.per_tile));
  }

  /// The predicted need with `factor` slices. Each slice has its own code, and its share of the
  /// data.
  Bytes need_with_factor(Count factor) const {
    const Bytes code = program_bytes(m_tile);
    const Bytes sliced = std::max(m_tile.total() - fixed_bytes() - unsliced_bytes(), Bytes(0));
    return m_tile.total() - code - sliced + Bytes(scaled(code.count(), factor, m_factor)) +
           Bytes(scaled(sliced.count(), m_factor, factor));
  }

  static Proposal with_factor(Count factor) {
    return {{fmt::format("run.batch_serialization.factor={}", factor)},
            counted(factor, "batch slice"),
            factor};
  }

  /// Proposes the power of two below the job's own factor that has the least predicted need.
  std::optional<Proposal> fewer_slices() const {
    Count best = m_factor;
    for (Count factor = 1; factor < m_factor; factor *= 2) {
      best = need_with_factor(factor) < need_with_factor(best) ? factor : best;
    }
    return best < m_factor ? std::optional(with_factor(best)) : std::nullopt;
  }

  /// Proposes the first doubling of the factor that is predicted to fit, times `multiplier`.
  std::optional<Proposal> more_slices(Count multiplier) const {
    const Count largest = largest_batch_factor(m_job.workload);
    for (Count factor = m_factor; factor < largest;) {
      factor = std::min(2 * factor, largest);
      if (need_with_factor(factor) <= m_capacity) {
        return with_factor(std::min(factor * multiplier, largest));
      }
    }
    return std::nullopt;
  }

  /// The ops that take a `memory_proportion`, but whose plans the compiler cannot shrink itself.
  std::vector<const PlannedOp*> bounded_ops() const {
    std::vector<const PlannedOp*> ops;
    for (const PlannedOp& op : m_result.ops) {
      if ((op.kind == "sparse_fc" || op.has_pinned_partition) && !op.owners.empty()) {
        ops.push_back(&op);
      }
    }
    return ops;
  }

  /// Proposes one lower `memory_proportion` for every op whose plan exceeds it. Shrinking only the
  /// op on the fullest tile would leave the next largest to overflow.
  std::optional<Proposal> smaller_plans(Count multiplier) const {
    const Bytes excess = m_tile.total() - m_capacity;
    const Bytes room = std::min(largest_plan_of(m_result) - excess, m_capacity);
    if (room <= Bytes(0) || fixed_bytes() >= m_capacity) {
      return std::nullopt;
    }
    // Leave a margin: a smaller plan has more code and copies, and other tiles are nearly as full.
    constexpr Count percent_of_room = 60;
    const Count hundredths =
        std::max<Count>(scaled(room.count(), percent_of_room, m_capacity.count()) / multiplier, 1);

    Proposal proposal{{}, "smaller plans", m_factor};
    std::set<std::string_view> families;
    for (const PlannedOp* op : bounded_ops()) {
      const bool is_past = op->estimate.temp_bytes * 100 > m_capacity * hundredths;
      if (is_past && families.insert(op->family).second) {
        proposal.assignments.push_back(
            fmt::format("ops.{}.memory_proportion=0.{:02}", op->family, hundredths));
        if (op->has_pinned_partition) {
          proposal.assignments.push_back(fmt::format("ops.{}.partition=null", op->family));
        }
      }
    }
    return families.empty() ? std::nullopt : std::optional(proposal);
  }

  const input::Job& m_job;
  const Result& m_result;
  const TileUsage& m_tile;
  Bytes m_capacity;
  Count m_factor;
};

/// Tries proposals within a budget of twice the work of the run's own compilation, so that an
/// overflow costs less than three runs. A small job may take more, since it is quick anyway.
class Trials {
 public:
  Trials(const input::Job& job, const Result& result,
         std::function<input::Job(const Assignments&)> job_with)
      : m_job_with(std::move(job_with)),
        m_factor(job.workload.run.batch.factor),
        m_planning(planning_work(job)),
        m_lowering(lowering_work(result)),
        m_largest_plan(largest_plan_of(result)) {
    constexpr Count percent_of_own_work = 200;
    constexpr Count least_budget = 300'000;
    m_budget = std::max(scaled(m_planning + m_lowering, percent_of_own_work, 100), least_budget);
  }

  /// Tries a proposal. Returns nothing if it would cost too much, if the changed job is refused, or
  /// if its plans show that it cannot help.
  std::optional<FitTrial> attempt(const Proposal& proposal) {
    constexpr Count most_attempts = 3;
    const Count least_lowering = scaled(m_lowering, proposal.factor, m_factor);
    if (proposal.factor == m_factor && m_has_no_smaller_plan) {
      return std::nullopt;
    }
    if (m_attempts == most_attempts || 2 * m_planning + least_lowering > m_budget) {
      return std::nullopt;
    }
    ++m_attempts;
    try {
      return attempt(proposal, m_job_with(proposal.assignments));
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

 private:
  /// The job is first only planned, since a smaller plan may run in many times more rounds.
  std::optional<FitTrial> attempt(const Proposal& proposal, const input::Job& job) {
    m_budget -= m_planning;
    const Result planned = plan_quickest(job);
    const Count work = m_planning + lowering_work(planned);
    if (proposal.factor == m_factor && largest_plan_of(planned) >= m_largest_plan) {
      m_has_no_smaller_plan = true;
      return std::nullopt;
    }
    if (planned.overflows() || work > m_budget) {
      return std::nullopt;
    }
    m_budget -= work;
    return trial_of(proposal.assignments, proposal.description, job,
                    build_to_fit(job, {KeptCode::None}));
  }

  std::function<input::Job(const Assignments&)> m_job_with;
  // These four describe the original run.
  Count m_factor;
  Count m_planning;
  Count m_lowering;
  Bytes m_largest_plan;

  Count m_budget = 0;  ///< The work that trials may still take.
  Count m_attempts = 0;
  bool m_has_no_smaller_plan = false;
};

}  // namespace

FitTrial trial_of(Assignments assignments, std::string description, const input::Job& job,
                  const Build& build) {
  const bool is_serial = build.compiled.programs.size() == 1 && job.workload.run.io_tiles == 0;
  return {std::move(assignments), std::move(description), build.memory.fits,
          build.memory.fullest.total(),
          is_serial ? std::optional(estimate_of(build)) : std::nullopt};
}

std::optional<double> slowdown_of(const FitTrial& trial, const Result& overflowing) {
  const Cycles before = overflowing.estimated_cycles() + overflowing.estimated_transfer_cycles();
  if (!trial.estimate || before == Cycles(0)) {
    return std::nullopt;
  }
  return static_cast<double>(trial.estimate->count()) / static_cast<double>(before.count());
}

Count largest_batch_factor(const compiler::Workload& workload) {
  std::optional<Count> smallest;
  for (const compiler::Source& source : workload.sources) {
    if (const std::optional<Count> axis = source.traits.batch_axis) {
      smallest = std::min(smallest.value_or(INT64_MAX), source.type.shape[*axis]);
    }
  }
  return smallest.value_or(1);
}

Bytes program_bytes(const TileUsage& tile) {
  return tile[Category::VertexState] + tile[Category::VertexCode] + tile[Category::ControlCode] +
         tile[Category::ExchangeCode];
}

std::optional<FitTrial> find_fitting_settings(
    const input::Job& job, const Result& overflowing,
    const std::function<input::Job(const Assignments&)>& job_with) {
  Trials trials(job, overflowing, job_with);
  std::optional<FitTrial> nearest =
      overflowing.training ? find_fitting_training(job, overflowing, job_with) : std::nullopt;
  Bytes least_need = nearest ? nearest->need : overflowing.simulation->memory.fullest.total();
  for (const Proposal& proposal : Proposer(job, overflowing).proposals()) {
    if (nearest && nearest->fits) {
      break;
    }
    if (overflowing.training && proposal.factor > job.workload.run.batch.factor) {
      continue;  // The search among training's settings has tried more slices.
    }
    if (auto trial = trials.attempt(proposal); trial && trial->need < least_need) {
      least_need = trial->need;
      nearest = std::move(trial);
    }
  }
  return nearest;
}

}  // namespace tilesim::run
