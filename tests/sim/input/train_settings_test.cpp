#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

constexpr const char* one_trained_layer = R"(
machine: {tiles: 4}
tensors:
  x: {shape: [4, 8]}
  w: {shape: [8, 8], weight: true}
ops: [{name: y, op: matmul, inputs: [x, w]}]
train: {loss: y}
run: {steps: 10000000})";

}  // namespace

TEST_CASE("Each train key reaches the settings", "[input]") {
  const Job job = job_of(one_trained_layer, {R"(train={loss: y, optimizer: lamb, learning_rate: 2,
    weight_decay: 3, momentum: 0.25, betas: [0.5, 0.75], epsilon: 4, accumulation: 5,
    recompute: calls, pipeline: grouped, state: {location: remote, sharded: true, m: half}})"});
  const TrainSettings& train = job.workload.run.train.value();
  CHECK(train.optimiser == Optimiser::Lamb);
  CHECK(Numbers{train.learning_rate, train.weight_decay, train.momentum, train.betas[0],
                train.betas[1], train.epsilon} == Numbers{2, 3, 0.25, 0.5, 0.75, 4});
  CHECK(train.accumulation == 5);
  CHECK(train.recompute == Recompute::Calls);
  CHECK(train.pipeline == PipelineSchedule::Grouped);
  CHECK(train.state == StateSettings{true, true, ElementType::Half, ElementType::Float});
}

TEST_CASE("What cannot be trained is refused, with a remedy", "[input]") {
  const auto [setting, cause, remedy] = GENERATE(table<std::string, std::string, std::string>({
      {"train={}", "'loss' is missing", "name the result"},
      {"train.loss=z", "no op's result is named 'z'", "the output 'y'"},
      {"train.loss=x", "no floating result of an op", "cross_entropy"},
      {"train.optimizer=adam", "'adam' is not known", "did you mean 'adamw'"},
      {"train.betas=[0.9]", "two numbers", "betas: [0.9, 0.999]"},
      {"train.betas=[0.9, 1]", "never decay", "below 1"},
      {"train.accumulation=1000000", "more than 1,000,000,000,000 micro-batches", "run.steps"},
      {"tensors.w.frozen=true", "job.yaml:7: train.loss", "without frozen"},
      {"tensors.x.frozen=true", "only a weight", "add weight: true"},
      {"tensors.w.location=host", "job.yaml:5: tensors.w: it is streamed", "add frozen: true"},
      {"outputs={w: host}", "both trained and sent off the chip", "--dump"},
      {"outputs={y: remote}", "the loss is an output to remote memory", "send it to the host"},
  }));
  CHECK_THROWS_WITH(job_of(one_trained_layer, {setting}), Contains(cause) && Contains(remedy));
}

TEST_CASE("Only the floating weights that the loss depends on are trained", "[input]") {
  const Job job = job_of(R"(
machine: {tiles: 4}
tensors:
  trained: {shape: [4], weight: true}
  fixed: {shape: [4], weight: true, frozen: true}
  whole: {shape: [4], weight: true, dtype: int}
  aside: {shape: [4], weight: true}
  x: {shape: [4]}
ops:
  - {name: loss, op: concat, inputs: [trained, fixed, whole, x]}
  - {name: other, op: add, inputs: [aside, trained]}
outputs: [other]
train: {loss: loss})");
  CHECK(job.workload.output_names == Strings{"other", "loss", "trained"});
}

}  // namespace tilesim
