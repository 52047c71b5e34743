#pragma once

#include <string>
#include <variant>
#include <vector>

#include "models/kernels/elementwise.hpp"
#include "models/kernels/reduction.hpp"

namespace tilesim::compiler::reduction {

struct Task {
  TileId tile{};
  std::variant<kernels::ReductionTask, kernels::ExpressionTask, kernels::FillTask> vertex;
};

/// One step of a plan: an exchange, gathering copies, a compute set and scattering copies, in that
/// order. Any of them may be empty.
struct Round {
  std::string stage;
  std::vector<Copy> moves{};    ///< Copies between any tiles.
  std::vector<Copy> gathers{};  ///< Copies within tiles, before the compute set.
  std::vector<Task> tasks{};
  std::vector<Copy> scatters{};  ///< Copies within tiles, after the compute set.
  bool one_phase = false;        ///< All its steps are reported under the name of its stage.

  std::string exchange_phase() const { return one_phase ? stage : stage + ".exchange"; }
  std::string copy_phase() const { return one_phase ? stage : stage + ".copy"; }
  std::string compute_phase() const { return one_phase ? stage : stage + ".compute"; }
};

/// Matches a type, whether or not it is const.
template <class Given, class Wanted>
concept MaybeConst = std::is_same_v<std::remove_const_t<Given>, Wanted>;

// These visit each mention of a variable, so that it can be read or renamed.

void for_each_variable(MaybeConst<kernels::FillTask> auto& task, const auto& visit) {
  visit(task.output.variable);
}

void for_each_variable(MaybeConst<kernels::ExpressionTask> auto& task, const auto& visit) {
  visit(task.input.variable);
  visit(task.output.variable);
  if (task.scale) {
    visit(*task.scale);
  }
}

void for_each_variable(MaybeConst<kernels::ReductionTask> auto& task, const auto& visit) {
  for (auto& region : task.regions) {
    visit(region.output);
    if (auto* rows = std::get_if<kernels::RegularPartials>(&region.partials)) {
      visit(rows->variable);
      continue;
    }
    for (auto& run : std::get<kernels::IrregularPartials>(region.partials)) {
      visit(run.variable);
    }
  }
  if (task.parameters.scale) {
    visit(*task.parameters.scale);
  }
}

void for_each_variable(MaybeConst<Round> auto& round, const auto& visit) {
  for (auto* copies : {&round.moves, &round.gathers, &round.scatters}) {
    for (auto& copy : *copies) {
      visit(copy.from.variable);
      visit(copy.to.variable);
    }
  }
  for (auto& task : round.tasks) {
    std::visit([&](auto& vertex) { for_each_variable(vertex, visit); }, task.vertex);
  }
}

}  // namespace tilesim::compiler::reduction
