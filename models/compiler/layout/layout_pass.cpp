#include "models/compiler/layout/layout_pass.hpp"

#include "models/compiler/layout/lay_out.hpp"

namespace tilesim::compiler {
namespace {

/// Stretches of the main function's order that share no value and no function.
std::vector<Interval> independent_parts(const Module& module) {
  // Enough to keep the cores busy, and few enough to be small.
  constexpr Count least_units = 4;
  const Function& main = module.main;
  std::vector<Count> last_of_value(main.graph.values.size());
  std::vector<Count> last_of_function(module.functions.size());
  const std::vector<ValueId> aliases = main.graph.first_aliases();
  const auto for_each_last = [&](Count position, const auto& visit) {
    const auto visit_value = [&](ValueId value) {
      visit(last_of_value[index(aliases[index(value)])]);
    };
    for (const OpId id : main.order[position]) {
      const Op& op = main.graph[id];
      std::ranges::for_each(op.inputs, visit_value);
      std::ranges::for_each(op.results, visit_value);
      if (op.category == OpCategory::Call) {
        visit(last_of_function[op.callee]);
      }
    }
  };
  const Count units = std::ssize(main.order);
  for (Count position = 0; position < units; ++position) {
    for_each_last(position, [&](Count& last) { last = position; });
  }
  std::vector<Interval> parts;
  Count begin = 0;
  Count reach = 0;
  for (Count position = 0; position + 1 < units; ++position) {
    for_each_last(position, [&](Count last) { reach = std::max(reach, last); });
    if (reach <= position && position + 1 - begin >= least_units) {
      parts.push_back({std::exchange(begin, position + 1), position + 1});
    }
  }
  parts.push_back({begin, units});
  return parts;
}

class LayoutPass {
 public:
  LayoutPass(const Module& module, const Workload& workload, const Machine& machine,
             const TempLimits& limits, const OnInstruction& preview)
      : m_shared{workload, module, machine, limits, preview},
        m_main(m_shared, module.main),
        m_schedule(workload.schedule) {
    m_shared.summary.tasks.resize(m_schedule.graph.ops.size());
    for (const Op& op : m_schedule.graph.ops) {
      m_ops_left[op.operation] += op.category == OpCategory::Compute ? 1 : 0;
    }
  }

  PlannedModule lay_out(Interval part, const OnProgress& on_progress) {
    const auto units = std::span(m_shared.module.main.order).subspan(part.begin, part.size());
    const std::vector<const Op*> ops = planned_ops(units);
    m_shared.cache.plan_ahead(ops);
    for (const Unit& unit : units) {
      const Op& first = m_main.graph[unit.front()];
      blaming(first.origin, (first.listed ? "ops." : "") + first.name, [&] { add(unit); });
      if (on_progress) {
        on_progress(m_ops_done, std::ssize(m_schedule.graph.ops));
      }
    }
    if (part.end == std::ssize(m_shared.module.main.order)) {
      allocate_unread_tensors();
    }
    for (const Op* op : ops) {
      if (--m_ops_left[op->operation] == 0) {
        m_shared.cache.forget(*op);
      }
    }
    m_shared.planned.main = std::exchange(m_main.instructions, {});
    return std::exchange(m_shared.planned, {});
  }

  PlanSummary finish() && { return std::move(m_shared.summary); }

 private:
  std::vector<OpId> scheduled_ops(const Unit& unit) const {
    std::vector<OpId> ops;
    for (const OpId id : unit) {
      std::ranges::copy(m_shared.module.scheduled_ops[index(id)], std::back_inserter(ops));
    }
    return ops;
  }

  std::vector<const Op*> planned_ops(std::span<const Unit> units) const {
    std::vector<const Op*> ops;
    for (const Unit& unit : units) {
      for (const OpId id : scheduled_ops(unit)) {
        if (m_schedule.graph[id].category == OpCategory::Compute) {
          ops.push_back(&m_schedule.graph[id]);
        }
      }
    }
    return ops;
  }

  /// An owner has the number of its first op in the schedule.
  static OwnerId owner_of(OpId scheduled) { return id_at<OwnerId>(index(scheduled)); }

  void add(const Unit& unit) {
    const Op& first = m_main.graph[unit.front()];
    const std::vector<OpId> scheduled = scheduled_ops(unit);
    m_ops_done += std::ssize(scheduled);
    if (first.category == OpCategory::Call) {
      add_call(first, scheduled);
      return;
    }
    const OwnerId owner = owner_of(scheduled.front());
    m_main.charge_to(owner, first.group.empty() ? first.full_name() : first.group);
    Tasks tasks = tasks_of(unit);
    record(tasks, scheduled, owner);
  }

  Tasks tasks_of(const Unit& unit) {
    const Op& first = m_main.graph[unit.front()];
    switch (first.category) {
      case OpCategory::Transfer:
        return lay_out_transfers(m_main, first);
      case OpCategory::Copy:
        return lay_out_copies(m_main, unit);
      case OpCategory::Update:
        return lay_out_update(m_main, first);
      default:
        return lay_out_op(m_main, unit);
    }
  }

  void add_call(const Op& call, std::span<const OpId> scheduled) {
    std::vector<OwnerId> owners;
    std::ranges::transform(scheduled, std::back_inserter(owners), owner_of);
    Tasks tasks = lay_out_call(m_main, call, owners);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      record({&tasks[i], 1}, scheduled.subspan(i, 1), m_shared.functions.at(call.callee).owners[i]);
    }
  }

  /// Tasks that share their statements each come with the whole estimate for one step, and with a
  /// weight as the end of their share. They are recorded with their own parts, over all the steps.
  void record(std::span<PlannedTask> tasks, std::span<const OpId> scheduled, OwnerId memory_owner) {
    Count whole = 0;
    for (PlannedTask& task : tasks) {
      task.share = {whole, checked_sum(whole, task.share.end)};
      whole = task.share.end;
    }
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      PlannedTask& task = m_shared.summary.tasks[index(scheduled[i])] = std::move(tasks[i]);
      task.owner = owner_of(scheduled.front());
      task.memory_owner = memory_owner;
      task.whole = whole;
      const Count runs = m_schedule.runs_of(m_schedule.graph[scheduled[i]]);
      task.bytes = task.bytes * runs;
      Breakdown all_steps;
      all_steps.add(task.estimate.cycles, runs);
      task.estimate.cycles = task.share_of(all_steps);
    }
  }

  /// A tensor that no plan reads is on the chip all the same.
  void allocate_unread_tensors() {
    for (Count i = 0; i < std::ssize(m_main.graph.values); ++i) {
      if (const auto id = id_at<ValueId>(i); m_main.is_resident(id)) {
        m_main.allocate(id);
      }
    }
  }

  ModuleContext m_shared;
  LayoutContext m_main;
  const Schedule& m_schedule;
  std::map<SharedOperation, Count> m_ops_left;
  Count m_ops_done = 0;
};

}  // namespace

PlanSummary lay_out_module(const Module& module, const Workload& workload, const Machine& machine,
                           const ModuleReceiver& receiver, const LayoutOptions& options) {
  LayoutPass pass(module, workload, machine, options.temp_limits, receiver.preview);
  for (const Interval part : independent_parts(module)) {
    receiver.take(pass.lay_out(part, options.on_progress));
  }
  return std::move(pass).finish();
}

}  // namespace tilesim::compiler
