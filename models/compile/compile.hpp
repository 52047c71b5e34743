#pragma once

#include "models/compile/workload.hpp"

namespace tilesim {

/// What the planner made of one op. Flops and cycles are over all the steps.
struct PlannedOp {
  std::string name;
  std::string family;
  std::string part;
  Origin origin;
  const OpKind* kind = nullptr;
  Count flops = 0;
  Count compute_sets = 0;
  Estimate estimate;
  PlanFacts facts;
  MemoryAdvice advice;
  Remedies remedies;
  std::vector<std::string> notes;

  /// The steps of a merged set belong to one owner. Each op takes a share of their cycles.
  OwnerId owner{};
  Interval share;
  Count whole = 1;

  Breakdown share_of(const Breakdown& cycles) const {
    return cycles.share(share.begin, share.end, whole);
  }
};

struct Compiled {
  std::vector<PlannedOp> ops;  ///< As the workload lists them.
  Program program;
  std::vector<Tensor> sources;
  std::vector<Tensor> outputs;
};

/// Plans each op in turn, without lowering any.
std::vector<PlannedOp> plan_ops(const Workload& workload, const Machine& machine);

/// Plans each op in turn, and lowers it.
Compiled compile(const Workload& workload, const Machine& machine);

}  // namespace tilesim
