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
  /// Names a tensor. The op's inputs have the first numbers, and the steps' results follow.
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
  Term input_in_layout_of_first(std::size_t input);
  /// Rearranges the first input into the layout of another input of the same shape.
  void move_first_to_layout_of(std::size_t input);
  /// An input that may be changed. It is copied if something else needs it.
  Term input_to_change(std::size_t input);

  /// The same elements in another shape.
  Term reshape(Term term, const Shape& shape);
  Term reduce(const std::string& phase, Term term, reduction::Contract contract);
  /// Several reductions, which share their compute sets.
  std::vector<Term> reduce_together(const std::string& phase, std::vector<Reduction> reductions);
  /// A pointwise step. It may overwrite `a`, so pass `preserved(a)` if that is needed later. The
  /// result has the element type of `a`, unless a `type` is given.
  Term map(const std::string& phase, kernels::PointwiseFunction function, Term a,
           std::optional<Term> b = std::nullopt, double constant = 0,
           std::optional<ElementType> type = {});
  /// The same term, marked so that no step overwrites it.
  Term preserved(Term term);
  /// The element of each row that its label names, as floats [n, 1].
  Term pick_at_labels(const std::string& phase, Term scores, Term labels);
  /// Subtracts 1 from the labelled element of each row. It overwrites `scores`.
  Term subtract_one_at_labels(const std::string& phase, Term scores, Term labels);

  /// Adds a term that lives through the op to the estimate of its temporaries, unless it lies in an
  /// input's memory.
  void count_as_temporary(Term term);
  void set_results(std::vector<Term> results);

  // The corrected prices of reducing the first input, and of casting it to float. They add no step.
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

  /// Adds a term. If it has no memory of its own, `owner` is the term whose memory it lies in.
  Term add_term(pointwise::Input tensor, std::optional<Term> owner = {});
  Term add(Step step, pointwise::Input result, std::optional<Term> owner);
  const SharedLayout& layout_of(Term term) const { return m_terms[index(term)].layout; }
  const TensorType& type_of(Term term) const { return m_terms[index(term)].type; }
  /// Pads one axis of a term with repeats, if that makes a reduction to `kept_shape` quicker.
  Term with_repeats(Term term, const Shape& kept_shape);
  /// The result of such a reduction, without the repeats.
  Term without_repeats(Term result, const Shape& kept_shape);
  Term view(Term term, Layout layout);
  labels::Plan plan_at_labels(const std::string& phase, kernels::AtLabel action, Term scores,
                              Term labels);
  bool is_input(Term term) const { return index(term) < std::ssize(members.front().inputs); }

  /// Emits a step, and appends its results to `terms`. `storages` has an entry for each result.
  void lower_step(const Step& step, std::span<const StorageId> storages, std::vector<Tensor>& terms,
                  Builder& builder) const;

  const Machine& m_machine;
  TileSet m_tiles;
  std::vector<SharedLayout> m_given;  ///< The layout of each input before the op, or null.
  std::vector<pointwise::Input> m_terms;
  std::vector<Term> m_owners;  ///< For each term, the term that its memory was allocated for.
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
