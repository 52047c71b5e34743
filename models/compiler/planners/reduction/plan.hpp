#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/compiler/planners/reduction/request.hpp"
#include "models/compiler/planners/reduction/round.hpp"

namespace tilesim::compiler::reduction {

enum class Role : std::uint8_t {
  Operand,   ///< A buffer of an input, a scale or an output.
  Partials,  ///< Written by vertices.
  Received,  ///< A buffer that receives other tiles' partials.
  Aligned,   ///< An aligned copy of an operand that is scattered or misaligned.
  Constant,  ///< A scale that is a constant.
};

/// A variable of a plan. Its id counts within the plan, and lowering maps it to one of the
/// program's.
struct PlanVariable {
  TileId tile{};
  ElementType type{};
  Count elements = 0;
  Role role{};
  double value = 0;  ///< Used only if the role is Constant.
};

/// A tensor's layout, whose buffers are consecutive variables of the plan.
struct PlanTensor {
  SharedLayout layout{};
  VariableId first{};

  VariableId variable(Count buffer) const { return id_at<VariableId>(index(first) + buffer); }
};

/// The planned tensors and stages of one request.
struct Outcome {
  PlanTensor input;
  PlanTensor scale;
  PlanTensor output;  ///< It has the supplied output's shape, or else the contract's.
  ElementType output_type{};
  Count group = 0;  ///< Requests with the same number were merged into one reduction.
  Count quota = 0;  ///< The workers that this reduction may use on a tile.
  std::vector<std::string> stages;
};

struct Plan {
  std::vector<PlanVariable> variables;
  std::vector<Round> rounds;
  std::vector<Outcome> outcomes;

  const PlanVariable& operator[](VariableId id) const { return variables[index(id)]; }
  Count compute_sets() const;
};

/// Plans independent reductions together, as PopLibs's reduceMany does. Compatible ones are merged,
/// and all of them share their compute sets.
Plan plan(std::span<const Request> requests, const Machine& machine, TileSet tiles);

struct TypedLayout {
  SharedLayout layout;
  ElementType type{};
};

/// Sums a product's partials over their first axis into `sums`. If the two have the same rank, it
/// only casts. Intermediate stages keep the partials' type.
Plan plan_partials(const TypedLayout& partials, const TypedLayout& sums, bool update,
                   const Machine& machine, TileSet tiles);

/// A plan with all its steps in one phase, for a reduction inside another op.
Plan in_one_phase(Plan plan, const std::string& phase);

/// Each variable's live range, from the first round that uses it to the last.
std::vector<Interval> rounds_by_variable(const Plan& plan);

}  // namespace tilesim::compiler::reduction
