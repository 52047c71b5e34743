#include "sim/run/training_time.hpp"

#include "tests/support/dense_stack.hpp"

namespace tilesim {
namespace {

Cycles cycles_of_ops_ending(const Result& result, std::string_view ending) {
  Cycles cycles;
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    if (result.ops[i].name.ends_with(ending)) {
      cycles += result.simulation->ops[i].cycles.total();
    }
  }
  return cycles;
}

}  // namespace

TEST_CASE_METHOD(DenseStack, "The parts of a training run's time add up to its cycles", "[run]") {
  for (Strings overrides : divisions()) {
    overrides.emplace_back("run.steps=5");
    CAPTURE(overrides);
    const Simulation simulation = *stack_run(overrides).simulation;
    std::vector<TimeParts> all = simulation.training->chips;
    all.push_back(simulation.training->mean);
    for (const TimeParts& parts : all) {
      CHECK(parts.total() == simulation.profile.cycles);
      CHECK(std::ranges::min(parts.amounts) >= Cycles(0));
    }
  }
}

TEST_CASE_METHOD(DenseStack, "Each part of the time is that of its ops", "[run]") {
  const Result result = stack_run({"train.recompute=calls"});
  const TimeParts time = result.simulation->training->mean;
  CHECK(time[TimePart::Recomputation] == cycles_of_ops_ending(result, ".recompute"));
  CHECK(time[TimePart::Recomputation] > Cycles(0));
  CHECK(time[TimePart::Forward] == cycles_of_ops_ending(result, "/h") +
                                       cycles_of_ops_ending(result, "/y") +
                                       cycles_of_ops_ending(result, "loss"));
  CHECK(time[TimePart::Transfers] == result.simulation->transfers.front().cycles.total());
  CHECK(time[TimePart::Collectives] == Cycles(0));
  CHECK(time[TimePart::Bubbles] * 100 < time.total());
  CHECK(stack_run({"run.replicas=2"}).simulation->training->mean[TimePart::Collectives] >
        Cycles(0));
}

TEST_CASE_METHOD(DenseStack, "Two stages that take turns are idle for half of the run", "[run]") {
  const TimeParts time =
      stack_run({"ops.b.stage=1", "train.pipeline=sequential"}).simulation->training->mean;
  const auto share = static_cast<double>(time[TimePart::Bubbles].count()) /
                     static_cast<double>(time.total().count());
  CHECK(share == Approx(0.5).margin(0.05));
}

TEST_CASE_METHOD(DenseStack, "step_cycles is what one more update adds to a run", "[run]") {
  for (const Strings& division : divisions()) {
    CAPTURE(division);
    const auto profile_of = [&](Count steps) {
      Strings overrides = division;
      overrides.push_back(fmt::format("run.steps={}", steps));
      return stack_run(overrides).simulation->profile;
    };
    const Profile nine = profile_of(9);
    CHECK(nine.step_cycles == profile_of(10).cycles - nine.cycles);
    CHECK(profile_of(2).step_cycles == nine.step_cycles);
  }
}

}  // namespace tilesim
