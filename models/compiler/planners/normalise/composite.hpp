#pragma once

#include <variant>

#include "models/compiler/planners/planner.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler {

/// The plan of an op that is a series of reductions and pointwise steps. A derived constructor
/// lists them, and the last is the result.
class CompositePlan : public OpPlan {
 public:
  void lower(std::span<OpTensors> tensors, Builder& builder) const final;

 protected:
  /// Names a tensor: one of the op's inputs, which come first, or a step's result.
  enum class Term : std::int32_t {};

  /// Inputs that have no place yet are laid out linearly.
  CompositePlan(const PlanRequest& member, std::span<const TensorType> inputs,
                const Machine& machine, TileSet tiles);

  /// The same elements in another shape.
  Term reshape(Term term, const Shape& shape);
  /// Over one axis, which is kept. `contract` says how.
  Term reduce(const std::string& phase, Term term, Count axis, reduction::Contract contract);
  /// The result has the type of `a`, which is never used again and so may be overwritten.
  Term map(const std::string& phase, kernels::PointwiseFunction function, Term a,
           std::optional<Term> b = std::nullopt, double constant = 0);

 private:
  struct Step {
    std::vector<Term> operands;
    std::string phase;
    std::variant<std::monostate, reduction::Plan, pointwise::Plan> plan;  ///< None for a view.
  };

  Term add(Step step, pointwise::Input result);
  /// Whether a step's variables end up holding the result.
  bool leads_to_result(std::size_t step) const;

  const Machine& m_machine;
  TileSet m_tiles;
  std::vector<pointwise::Input> m_terms;
  std::vector<std::optional<std::size_t>> m_inputs_overwritten;  ///< By term: whose memory it has.
  std::vector<Step> m_steps;
};

}  // namespace tilesim::compiler
