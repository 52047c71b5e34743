#pragma once

#include <variant>

#include "models/compiler/planners/normalise/labels.hpp"
#include "models/compiler/planners/planner.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler {

/// The plan of an op that is a series of reductions and pointwise steps. A derived constructor
/// lists them, and ends by naming the results.
class CompositePlan : public OpPlan {
 public:
  void lower(std::span<OpTensors> tensors, Builder& builder) const final;

 protected:
  /// Names a tensor: one of the op's inputs, which come first, or a step's result.
  enum class Term : std::int32_t {};

  /// A term, and how to reduce it. The reduced axes are kept, at size 1.
  struct Reduction {
    Term term{};
    reduction::Contract contract{};
  };

  /// Inputs that have no layout yet are laid out row by row. The first is spread out if it is on
  /// few tiles. `model` prices all the steps.
  CompositePlan(const PlanRequest& member, const PlanTarget& target, CostModel model);

  /// An input that has the first one's shape, in the first one's layout. It is rearranged
  /// beforehand if necessary.
  Term input_laid_as_first(std::size_t input);
  /// Rearranges the first input into the layout of another input of the same shape.
  void lay_first_as(std::size_t input);
  /// An input that may be changed. It is copied if something else needs it.
  Term input_to_change(std::size_t input);

  /// The same elements in another shape.
  Term reshape(Term term, const Shape& shape);
  Term reduce(const std::string& phase, Term term, reduction::Contract contract);
  /// Several reductions, which share their compute sets.
  std::vector<Term> reduce_together(const std::string& phase, std::vector<Reduction> reductions);
  /// `a` is never used again, and so may be overwritten. The result has its type, unless one is
  /// given.
  Term map(const std::string& phase, kernels::PointwiseFunction function, Term a,
           std::optional<Term> b = std::nullopt, double constant = 0,
           std::optional<ElementType> type = {});
  /// The same term, marked so that no step overwrites it.
  Term spared(Term term);
  /// The element of each row that its label names, as floats [n, 1].
  Term pick_at_labels(const std::string& phase, Term scores, Term labels);
  /// Subtracts 1 from the labelled element of each row. It overwrites `scores`.
  Term subtract_one_at_labels(const std::string& phase, Term scores, Term labels);

  /// Adds a term that lives through the op to the estimate of its temporaries, unless it lies in an
  /// input's memory.
  void count_as_temporary(Term term);
  void set_results(std::vector<Term> results);

  // For choosing between ways to treat the first input, by the corrected cost model.
  Cycles price_of_reducing(reduction::Contract contract, ElementType as_type) const;
  Cycles price_of_cast() const;

 private:
  struct Step {
    std::vector<Term> operands;
    std::string phase;
    /// The step's plan. A view has none.
    std::variant<std::monostate, reduction::Plan, pointwise::Plan, labels::Plan> plan;
    std::vector<Term> results{};
  };

  /// `holder` is the term whose memory it takes over, if it has none of its own.
  Term add_term(pointwise::Input tensor, std::optional<Term> holder = {});
  Term add(Step step, pointwise::Input result, std::optional<Term> holder);
  Term view(Term term, Layout layout);
  labels::Plan plan_at_labels(const std::string& phase, kernels::AtLabel action, Term scores,
                              Term labels);
  bool is_input(Term term) const { return index(term) < std::ssize(members.front().inputs); }

  /// `storages` has one for each of the step's results.
  void lower_step(const Step& step, std::span<const StorageId> storages, std::vector<Tensor>& terms,
                  Builder& builder) const;

  const Machine& m_machine;
  TileSet m_tiles;
  std::vector<SharedLayout> m_given;  ///< The layout of each input before the op, or null.
  std::vector<pointwise::Input> m_terms;
  std::vector<Term> m_holders;  ///< For each term, the term that first had its memory.
  std::vector<Step> m_steps;
  std::vector<Term> m_results;
};

/// The planner of an operation of the class `Kind`, whose only plan is a `Plan`.
template <class Plan, class Kind>
PlanCandidates composite_candidate(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Kind&>(*requests.front().operation);
  return sole_candidate(std::make_shared<Plan>(op, requests.front(), target));
}

}  // namespace tilesim::compiler
