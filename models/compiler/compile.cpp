#include "models/compiler/compile.hpp"

#include "models/compiler/units.hpp"

namespace tilesim {
namespace {

/// Each task comes with its unit's estimate for one step, and with a share that starts at 0.
void divide_among(std::vector<PlannedTask>& tasks, const Unit& unit, OwnerId owner, Count steps) {
  Count whole = 0;
  for (const OpId op : unit) {
    Interval& share = tasks[index(op)].share;
    share = {whole, checked_sum(whole, share.end)};
    whole = share.end;
  }
  for (const OpId op : unit) {
    PlannedTask& task = tasks[index(op)];
    task.owner = owner;
    task.whole = whole;
    task.bytes = task.bytes * steps;
    Breakdown all_steps;
    all_steps.add(task.estimate.cycles, steps);
    task.estimate.cycles = task.share_of(all_steps);
  }
}

void add_unit(Site& site, const Unit& unit) {
  switch (site.graph[unit.front()].role) {
    case Role::Planned:
      add_planned_unit(site, unit);
      break;
    case Role::Exchange:
      add_exchange(site, unit.front());
      break;
    case Role::Copy:
      add_copies(site, unit);
      break;
  }
}

Compiled compile_units(const Workload& workload, const Machine& machine, bool lowers,
                       const OnProgress& on_progress = {}) {
  Site site(workload, machine, lowers);
  const std::vector<Unit>& order = workload.schedule.order;
  for (Count i = 0; i < std::ssize(order); ++i) {
    const Op& first = site.graph[order[i].front()];
    site.charge_to(id_at<OwnerId>(i), first.group.empty() ? first.full_name() : first.group);
    blaming(first.origin, (first.listed ? "ops." : "") + first.name,
            [&] { add_unit(site, order[i]); });
    divide_among(site.compiled.tasks, order[i], id_at<OwnerId>(i), workload.run.steps);
    if (on_progress) {
      on_progress(i + 1, std::ssize(order));
    }
  }
  return std::move(site).finish();
}

}  // namespace

std::vector<PlannedTask> plan_tasks(const Workload& workload, const Machine& machine) {
  return compile_units(workload, machine, false).tasks;
}

Compiled compile(const Workload& workload, const Machine& machine, const OnProgress& on_progress) {
  return compile_units(workload, machine, true, on_progress);
}

}  // namespace tilesim
