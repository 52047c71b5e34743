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

  /// Inputs that have no place yet are laid out row by row. The first is spread if it lies on few
  /// tiles. `model` prices all the steps.
  CompositePlan(const PlanRequest& member, const PlanTarget& target, CostModel model);

  /// The same elements in another shape.
  Term reshape(Term term, const Shape& shape);
  /// Over one axis, which is kept. `contract` says how.
  Term reduce(const std::string& phase, Term term, Count axis, reduction::Contract contract);
  /// Several reductions of one term, which share their compute sets.
  std::vector<Term> reduce_together(const std::string& phase, Term term, Count axis,
                                    std::vector<reduction::Contract> contracts);
  /// `a` is never used again, and so may be overwritten. The result has its type, unless one is
  /// given.
  Term map(const std::string& phase, kernels::PointwiseFunction function, Term a,
           std::optional<Term> b = std::nullopt, double constant = 0,
           std::optional<ElementType> type = {});

  // For choosing between ways to treat the first input, by the corrected cost model.
  Cycles price_of_reducing(reduction::Contract contract, ElementType as_type) const;
  Cycles price_of_cast() const;

 private:
  struct Step {
    std::vector<Term> operands;
    std::string phase;
    std::variant<std::monostate, reduction::Plan, pointwise::Plan> plan;  ///< None for a view.
    std::vector<Term> results{};
  };

  Term view(Term term, Layout layout);
  Term add(Step step, pointwise::Input result);
  /// The term in whose variables the result ends up.
  Term holder_of_result() const;
  void lower_step(const Step& step, StorageId storage, std::vector<Tensor>& terms,
                  Builder& builder) const;

  const Machine& m_machine;
  TileSet m_tiles;
  std::vector<pointwise::Input> m_terms;
  std::vector<std::optional<std::size_t>> m_inputs_overwritten;  ///< By term: whose memory it has.
  std::vector<Step> m_steps;
};

}  // namespace tilesim::compiler
