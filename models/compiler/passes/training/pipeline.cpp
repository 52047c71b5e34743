#include "models/compiler/passes/training/pipeline.hpp"

#include "models/compiler/passes/training/training.hpp"

namespace tilesim::compiler {

TrainingPipeline::TrainingPipeline(const Graph& graph, const TrainSettings& train) {
  for (const Op& op : graph.ops) {
    if (op.context.role == OpRole::Forward) {
      m_stages = std::max(m_stages, op.context.stage + 1);
      m_last_phase = std::max(m_last_phase, op.context.execution_phase);
    }
  }
  if (m_stages > 1) {
    m_schedule = train.pipeline;
  }
}

Count TrainingPipeline::stride() const {
  switch (m_schedule) {
    case PipelineSchedule::Interleaved:
      return 2;
    case PipelineSchedule::Sequential:
      return 2 * m_stages;
    default:
      return 1;
  }
}

ExecutionContext TrainingPipeline::mirrored(const ExecutionContext& context, OpRole role) const {
  const Count last_stage = 2 * m_stages - (is_fused() ? 2 : 1);
  return {context.chip, 2 * m_last_phase - context.execution_phase, last_stage - context.stage,
          role};
}

Timetable timetable_of(const Graph& graph, const RunSettings& run) {
  Timetable timetable{.steps = run.steps};
  Count first_work = INT64_MAX;
  Count last_work = 0;
  for (const Op& op : graph.ops) {
    if (op.context.role == OpRole::Update) {
      continue;
    }
    timetable.lag = std::max(timetable.lag, op.lag);
    if (const TaskKind kind = kind_of(graph, op);
        kind != TaskKind::HostLoad && kind != TaskKind::ToCompute && kind != TaskKind::HostStore) {
      first_work = std::min(first_work, op.lag);
      last_work = std::max(last_work, op.lag);
    }
  }
  if (!run.train) {
    return timetable;
  }
  // With `loops`, the update overlaps with this step's last stores and the next step's first loads.
  const bool hides_transfers = run.host_overlap == HostOverlap::Loops && run.overlaps_host();
  timetable.micro_batches = run.train->accumulation;
  timetable.stride = TrainingPipeline(graph, *run.train).stride();
  const Count last_entry = checked_product(timetable.micro_batches - 1, timetable.stride);
  timetable.update_lag = last_entry + (hides_transfers ? last_work : timetable.lag) + 1;
  timetable.overlaps_steps = hides_transfers && first_work > 0 && run.steps > 1;
  return timetable;
}

Graph time_update(Graph graph, const RunSettings& run) {
  const Count lag = *timetable_of(graph, run).update_lag;
  for (Op& op : graph.ops) {
    if (op.context.role == OpRole::Update) {
      op.set_lag(lag);
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
