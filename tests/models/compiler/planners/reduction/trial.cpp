#include "tests/models/compiler/planners/reduction/trial.hpp"

#include "models/compiler/planners/reduction/lower.hpp"
#include "tests/support/rig.hpp"

namespace tilesim::compiler::reduction {

std::vector<ReductionTask> Outcomes::vertices(Count compute_set) const {
  std::vector<ReductionTask> found;
  for (const Round& round : plan.rounds) {
    if (!round.tasks.empty() && compute_set-- == 0) {
      for (const Task& task : round.tasks) {
        found.push_back(std::get<ReductionTask>(task.vertex));
      }
    }
  }
  return found;
}

Outcomes run(const std::vector<Trial>& trials, const Machine& machine) {
  std::vector<Request> requests;
  for (const Trial& trial : trials) {
    const Contract& contract = trial.contract;
    Request request{contract, trial.input, trial.output};
    if (!request.input) {
      request.input = share(even_layout(contract.input.shape, {tile(0), trial.tiles}));
    }
    if (!request.output && contract.supplied_output) {
      request.output = share(row_major(contract.supplied_output->shape));
    }
    requests.push_back(request);
  }
  Plan planned = plan(requests, machine, machine.all_tiles());

  Rig rig(machine);
  std::vector<Operands> operands;
  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Contract& contract = trials[i].contract;
    const Layout& output = *planned.outcomes[i].output.layout;
    outputs.push_back(
        contract.supplied_output
            ? rig.input(output, array_of(*contract.supplied_output, trials[i].old_output))
            : rig.tensor(output, contract.output_type()));
    operands.push_back({rig.input(*requests[i].input, array_of(contract.input, trials[i].values)),
                        outputs.back()});
  }
  lower(planned, operands, rig.builder);
  std::vector<Numbers> values = rig.run(outputs);
  return {std::move(planned), std::move(values), rig.profile.cycles};
}

}  // namespace tilesim::compiler::reduction
