#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/estimate.hpp"
#include "models/kernels/labelled.hpp"

/// The step of a cross-entropy that reaches one element in each row of scores [n, classes]. An
/// exchange is fixed at compile time, so it cannot depend on the labels. Each tile therefore
/// receives the labels of all the rows of which it holds a part, and tests them against its own
/// classes.
namespace tilesim::compiler::labels {

/// Some rows of one piece of the scores.
struct Part {
  Count piece = 0;
  Interval rows{};
  Count labels = 0;  ///< The buffer of the fetched labels that it reads.
};

struct Plan {
  kernels::AtLabel action{};
  SharedLayout scores{};
  std::vector<Part> parts{};
  SharedLayout fetched{};  ///< The labels, on the tiles that read them.
  /// The output of a pick: floats [n, k], with a piece for each part. A row's sum is its labelled
  /// score.
  SharedLayout picks{};
};

Plan plan(kernels::AtLabel action, const SharedLayout& scores);

void add_estimate(Estimate& estimate, const Plan& plan, ElementType label_type,
                  const std::string& phase, const Machine& machine);

/// Returns the picks, which are allocated in `storage`, or else the changed scores.
Tensor lower(const Plan& plan, const Tensor& scores, const Tensor& labels, const std::string& phase,
             StorageId storage, Builder& builder);

}  // namespace tilesim::compiler::labels
