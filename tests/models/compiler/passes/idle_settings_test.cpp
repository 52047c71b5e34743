#include "models/compiler/passes/idle_settings.hpp"

#include <fmt/format.h>

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("Training's settings that change nothing are noted", "[passes]") {
  const auto notes_of = [](const Strings& overrides) {
    const Job job = job_of(R"(
machine: {tiles: 4}
tensors: {x: {shape: [8, 16], location: host}, w: {shape: [16], weight: true}}
ops: [{name: h, op: mul, inputs: [x, w]}, {name: y, op: gelu, inputs: [h]}]
train: {loss: y, optimizer: adamw})",
                           overrides);
    return fmt::to_string(fmt::join(job.workload.schedule.notes, "\n"));
  };
  const std::vector<std::pair<Strings, std::string>> idle{
      {{"train.state.sharded=true"}, "train.state.sharded splits nothing"},
      {{"train.optimizer=sgd", "train.state.location=remote"}, "train.state changes nothing"},
      {{"train.optimizer=momentum", "train.state.m=half"}, "train.state.m changes nothing"},
      {{"train.optimizer=sgd", "train.betas=[0.5, 0.5]"}, "train.betas changes nothing"},
      {{"train.optimizer=sgd", "train.epsilon=0.1"}, "train.epsilon changes nothing"},
      {{"train.momentum=0.5"}, "train.momentum changes nothing"},
      {{"train.pipeline=grouped"}, "train.pipeline changes nothing"},
      {{"train.recompute=calls"}, "train.recompute recomputes nothing"},
      {{"train.recompute=stages"}, "train.recompute saves little"},
      {{"machine.tiles=36", "run.io_tiles=32", "run.host_overlap=inner_loop", "run.steps=4"},
       "a train.accumulation above 1"}};
  for (const auto& [overrides, note] : idle) {
    CHECK_THAT(notes_of(overrides), Contains(note));
  }
  CHECK(notes_of({"run.replicas=2", "ops.y.stage=1", "train.pipeline=grouped", "train.epsilon=0.1",
                  "train.recompute=stages", "train.state={sharded: true, m: half}"})
            .empty());
}

TEST_CASE("A weight that the loss does not depend on is noted, unless it is frozen", "[passes]") {
  const auto notes_of = [](const Strings& overrides) {
    return job_of(R"(
machine: {tiles: 4}
tensors:
  x: {shape: [8, 16]}
  w: {shape: [16], weight: true}
  aside: {shape: [16], weight: true}
ops: [{name: y, op: mul, inputs: [x, w]}, {name: z, op: add, inputs: [y, aside]}]
outputs: [z]
train: {loss: y})",
                  overrides)
        .workload.schedule.notes;
  };
  CHECK(notes_of({}) ==
        Strings{"training leaves 1 weight unchanged, which the loss does not depend on: 'aside'"});
  CHECK(notes_of({"tensors.aside.frozen=true"}).empty());
  CHECK(notes_of({"train.loss=z"}).empty());
}

}  // namespace tilesim
