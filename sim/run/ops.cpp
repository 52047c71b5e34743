#include "sim/run/ops.hpp"

#include <map>

#include <fmt/core.h>

#include "models/core/wording.hpp"
#include "sim/input/source_values.hpp"
#include "sim/run/run_energy.hpp"
#include "sim/run/training_step.hpp"

namespace tilesim::run {
namespace {

void add_part(compiler::Breakdown& whole, const compiler::Breakdown& part, const compiler::Op& op) {
  whole.add(part, 1, op.part.empty() || !op.listed ? "" : op.part + ".");
}

/// Fills `ops`, and returns the index in it of each op of the graph. The parts of an op share one
/// entry.
std::vector<Count> list_ops(const compiler::Workload& workload, std::vector<PlannedOp>& ops) {
  std::vector<Count> entries;
  for (std::size_t i = 0; i < workload.graph.ops.size(); ++i) {
    const compiler::Op& op = workload.graph.ops[i];
    if (ops.empty() || op.name != ops.back().name) {
      ops.push_back({op.name, op.family, op.origin, op.operation->name(), op.is_view});
    }
    entries.push_back(std::ssize(ops) - 1);
    const Count flops = checked_product(op.operation->flops(), workload.run.micro_batches());
    ops.back().flops = checked_sum(ops.back().flops, flops);
  }
  return entries;
}

/// Adds a task's figures to its op. The plan reported is that of the first slice of the first part.
void add_task(PlannedOp& whole, const compiler::PlannedTask& task, const compiler::Op& op,
              const compiler::Graph& graph) {
  whole.bytes += task.bytes;
  whole.estimate.temp_bytes = std::max(whole.estimate.temp_bytes, task.estimate.temp_bytes);
  add_part(whole.estimate.cycles, task.estimate.cycles, op);
  if (op.is_auxiliary) {
    return;
  }
  whole.is_view = whole.is_view && op.is_view;  // A dropout is a view until it is trained.
  whole.compute_sets += op.slice.value_or(0) == 0 ? task.compute_sets : 0;
  if (whole.owners.empty()) {
    whole.chip = op.context.chip;
    whole.is_replica_equal = true;
    whole.leads_group = task.share.begin == 0;
    whole.facts = task.facts;
    whole.has_pinned_partition = task.has_pinned_partition;
    whole.remedies = task.remedies;
    whole.notes = task.notes;
  }
  whole.owners.push_back(task.owner);
  for (const compiler::ValueId value : op.results.empty() ? op.inputs : op.results) {
    whole.is_replica_equal = whole.is_replica_equal && graph[value].is_replica_equal;
  }
}

/// Gives each op of the schedule its entry in a result's ops or transfers.
class Entries {
 public:
  Entries(const compiler::Workload& workload, Result& result)
      : m_workload(workload),
        m_schedule(workload.schedule),
        m_result(result),
        m_listed(list_ops(workload, result.ops)) {}

  void add(const compiler::Op& op, const compiler::PlannedTask& task) {
    const compiler::TaskKind kind = compiler::kind_of(m_schedule.graph, op);
    ScheduledOp scheduled{op.full_name(), kind, op.slice};
    if (op.listed || kind == compiler::TaskKind::Compute) {
      scheduled.op = op.listed ? m_listed[index(*op.listed)] : entry_of_added(op);
      PlannedOp& whole = m_result.ops[*scheduled.op];
      add_task(whole, task, op, m_schedule.graph);
      whole.flops = checked_sum(whole.flops, training_flops(op));
    } else if (!op.is_view) {
      scheduled.transfer = entry_of_transfer(op, kind);
      PlannedOp& transfer = m_result.transfers[*scheduled.transfer];
      add_task(transfer, task, op, m_schedule.graph);
      if (kind == compiler::TaskKind::Collective) {
        transfer.bytes +=
            m_schedule.graph[op.results.front()].type.bytes() * m_schedule.runs_of(op);
      }
    }
    m_result.schedule.push_back(std::move(scheduled));
  }

 private:
  /// The ops that training adds follow the listed ones. The steps of one formula share an entry.
  Count entry_of_added(const compiler::Op& op) {
    const auto [entry, is_new] = m_added.try_emplace(op.full_name(), std::ssize(m_result.ops));
    if (is_new) {
      m_result.ops.push_back(
          {op.full_name(), op.family + "." + op.part, op.origin, op.operation->name()});
    }
    return entry->second;
  }

  Count entry_of_transfer(const compiler::Op& op, compiler::TaskKind kind) {
    const auto [entry, is_new] =
        m_transfers.try_emplace({op.name, kind, op.context.chip}, std::ssize(m_transfers));
    if (is_new) {
      m_result.transfers.push_back(
          {op.name, op.family, op.origin, compiler::task_kind_names.at(index(kind))});
    }
    return entry->second;
  }

  /// The flops that the workload's own list lacks: those of the added ops, and of a dropout, which
  /// is a view until it is trained. Recomputed flops do no useful work, and are not counted.
  Count training_flops(const compiler::Op& op) const {
    const bool is_counted = op.listed && !m_workload.graph[*op.listed].is_view;
    if (!m_workload.run.train || !op.operation || is_counted ||
        op.context.role == compiler::OpRole::Recomputation) {
      return 0;
    }
    return checked_product(op.operation->flops(), m_schedule.runs_of(op));
  }

  const compiler::Workload& m_workload;
  const compiler::Schedule& m_schedule;
  Result& m_result;
  std::vector<Count> m_listed;  ///< By op of the workload.
  std::map<std::string, Count> m_added;
  std::map<std::tuple<std::string_view, compiler::TaskKind, Count>, Count> m_transfers;
};

/// These depend on the placement, which may change after the workload is read.
void note_chips(Result& result, const compiler::Schedule& schedule) {
  const compiler::RunSettings& run = result.run;
  if (!schedule.spread.note.empty()) {
    result.notes.push_back(schedule.spread.note);
  }
  if (const Count needed = schedule.chips * run.replicas; run.place.machine_chips > needed) {
    result.notes.push_back(fmt::format(
        "chips is {}, but the workload needs {} ({} of {}), so the rest idle", result.machine.chips,
        counted(needed, "chip"), counted(run.replicas, "replica"), with_commas(schedule.chips)));
  }
}

bool has_model_params(const input::Job& job) {
  constexpr std::array names{"batch", "tokens", "context", "tensor_parallel", "data_parallel"};
  return std::ranges::all_of(names, [&](const char* name) { return job.params.contains(name); });
}

}  // namespace

Result joined_plans(const input::Job& job, std::span<const compiler::PlannedTask> tasks) {
  const compiler::Schedule& schedule = job.workload.schedule;
  Result result{.machine = job.machine, .run = job.workload.run, .notes = schedule.notes};
  result.has_model_params = has_model_params(job);
  note_chips(result, schedule);
  std::ranges::copy(input::clipping_notes(job.workload), std::back_inserter(result.notes));
  std::ranges::move(area_notes(job.machine), std::back_inserter(result.notes));
  if (job.workload.run.train) {
    result.training = training_step_of(job.workload);
  }
  Entries entries(job.workload, result);
  for (const compiler::Unit& unit : schedule.order) {
    for (const compiler::OpId id : unit) {
      entries.add(schedule.graph[id], tasks[index(id)]);
    }
  }
  for (PlannedOp& op : result.ops) {
    if (op.owners.empty()) {
      op.flops = 0;
      if (!op.is_view) {  // A view may have been folded into its readers.
        op.notes = {"no output needs it, so it does not run"};
      }
    }
  }
  return result;
}

void join_simulated(Result& result, const compiler::Schedule& schedule,
                    std::span<const SimulatedOp> tasks) {
  Simulation& simulation = *result.simulation;
  simulation.ops.resize(result.ops.size());
  simulation.transfers.resize(result.transfers.size());
  auto scheduled = result.schedule.begin();
  for (const compiler::Unit& unit : schedule.order) {
    for (const compiler::OpId id : unit) {
      if (scheduled->op || scheduled->transfer) {
        SimulatedOp& whole = scheduled->op ? simulation.ops[*scheduled->op]
                                           : simulation.transfers[*scheduled->transfer];
        whole.temp_bytes = std::max(whole.temp_bytes, tasks[index(id)].temp_bytes);
        whole.joules += tasks[index(id)].joules;
        add_part(whole.cycles, tasks[index(id)].cycles, schedule.graph[id]);
      }
      ++scheduled;
    }
  }
}

}  // namespace tilesim::run
