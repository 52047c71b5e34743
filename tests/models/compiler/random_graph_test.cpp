#include "tests/support/random_graph.hpp"

#include <fmt/core.h>

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("Random graphs are right, and fast-forward to the cycles of running every step",
          "[compiler]") {
  FOR_SEEDS(dice, 400);
  const std::string workload = GraphWriter(dice).write();
  const Strings overrides{fmt::format("machine.tiles={}", dice.among({1, 3, 16})),
                          fmt::format("run.steps={}", dice.among({1, 1, 1, 2, 6}))};
  CAPTURE(workload, overrides);
  const Result every_step = checked_run(workload, overrides);
  const OutputCheck& check = every_step.checks->front();
  CHECK((check.tolerance < 0.5 || check.is_blank));
  CHECK(timed_run(workload, overrides).profile == every_step.simulation->profile);
  CHECK(plan_job(job_of(workload, overrides)).estimated_cycles() == every_step.estimated_cycles());
}

TEST_CASE("Random graphs are right under every schedule, placement and number of replicas",
          "[compiler][threads]") {
  FOR_SEEDS(dice, 400);
  GraphWriter writer(dice);
  const std::string workload = writer.write_with_end();
  Strings overrides = random_supplies(dice, writer);
  std::ranges::move(random_arrangement(dice, writer), std::back_inserter(overrides));
  CAPTURE(workload, overrides);
  const Result every_step = checked_run(workload, overrides);
  CHECK(timed_run(workload, overrides).profile == every_step.simulation->profile);
}

}  // namespace tilesim
