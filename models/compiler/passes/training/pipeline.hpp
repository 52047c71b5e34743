#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"
#include "models/program/timetable.hpp"

namespace tilesim::compiler {

/// How the stages of a training step are numbered. The backward pass visits the forward pass's
/// stages and execution phases again, in reverse and on the same chips.
class TrainingPipeline {
 public:
  TrainingPipeline(const Graph& graph, const TrainSettings& train);

  Count forward_stages() const { return m_stages; }
  /// Whether the last forward stage and the first backward stage are one.
  bool is_fused() const { return m_schedule == PipelineSchedule::Fused; }
  /// The number of turns from one micro-batch to the next.
  Count stride() const;

  /// The context of a forward op's backward ops, or the reverse, with the given role.
  ExecutionContext mirrored(const ExecutionContext& context, OpRole role) const;

 private:
  Count m_stages = 1;
  Count m_last_phase = 0;
  PipelineSchedule m_schedule = PipelineSchedule::Fused;
};

/// The turns in which the ops of a graph work, given their lags.
Timetable timetable_of(const Graph& graph, const RunSettings& run);

}  // namespace tilesim::compiler
