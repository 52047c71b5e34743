#include "models/compiler/passes/slice_matching.hpp"
#include "sim/input/formats/npy.hpp"
#include "tests/models/compiler/passes/schedules.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* normalised_over_batch = R"(
machine: {tiles: 8}
tensors: {x: {shape: [12, 16]}, w: {shape: [16, 16], weight: true}}
ops:
  - {name: a, op: matmul, inputs: [x, w]}
  - {name: norm, op: layer_norm, inputs: [a], axis: 0}
  - {name: b, op: matmul, inputs: [norm, w]}
run: {batch_serialization: {factor: 3}})";

Counts rows_of_slices(const Job& job, const std::string& name) {
  const Graph& graph = job.workload.schedule.graph;
  Counts rows;
  for (const Op& op : graph.ops) {
    if (op.operation && op.full_name() == name) {
      rows.push_back(graph[op.results.front()].type.shape.front());
    }
  }
  return rows;
}

}  // namespace

TEST_CASE("An op that needs the whole batch parts two sections of slices", "[passes]") {
  CHECK(schedule_of(normalised_over_batch) == "a0 a1 a2 norm b0 b1 b2");
  const Job job = job_of(normalised_over_batch);
  CHECK(rows_of_slices(job, "b") == Counts{4, 4, 4});
  const Schedule& schedule = job.workload.schedule;
  const std::vector<SlicePosition> positions = match_slices(schedule.graph, schedule.order, 3);
  CHECK(std::ranges::max(positions, {}, &SlicePosition::section).section == 1);
  checked_run(normalised_over_batch);
}

TEST_CASE("The first slices of an uneven batch take one more", "[passes]") {
  const Strings eleven{"tensors.x.shape.0=11"};
  CHECK(rows_of_slices(job_of(normalised_over_batch, eleven), "a") == Counts{4, 4, 3});
  CHECK(schedule_of(normalised_over_batch, eleven) == "a0 a1 a2 norm b0 b1 b2");
  checked_run(normalised_over_batch, eleven);
}

TEST_CASE("An expansion runs on slices, though its shape names the whole batch", "[passes]") {
  constexpr const char* widened = R"(
machine: {tiles: 4}
tensors: {x: {shape: [5, 1]}}
ops: [{name: y, op: expand, inputs: [x], shape: [5, 6]}]
run: {batch_serialization: {factor: 3}})";
  CHECK(rows_of_slices(job_of(widened), "y") == Counts{2, 2, 1});
  checked_run(widened);
}

TEST_CASE("A batch must be as large as the factor", "[passes]") {
  CHECK_THROWS_WITH(
      job_of(normalised_over_batch, {"tensors.x.shape.0=3", "run.batch_serialization.factor=4"}),
      Contains("factor is 4, but 'x' has a batch of 3"));
  CHECK_THROWS_WITH(job_of(normalised_over_batch, {"tensors.x.weight=true"}),
                    Contains("no op can run on slices"));
}

TEST_CASE("A mean over slices is the mean of the batch", "[passes]") {
  const auto [losses, mean] = GENERATE(table<Numbers, double>({
      {{2, 4, 6, 8}, 5},
      {{1, 2, 3, 10, 14}, 6},
  }));
  const Scratch scratch;
  const std::string data = scratch.write("x.npy", to_npy(array_of({{std::ssize(losses)}}, losses)));
  const Result result = checked_run(fmt::format(R"(
machine: {{tiles: 4}}
tensors: {{x: {{data: {}}}}}
ops: [{{name: mean, op: reduce, inputs: [x], dims: [0], scale: {}}}]
run: {{batch_serialization: {{factor: 2}}}})",
                                                data, 1.0 / static_cast<double>(losses.size())));
  CHECK(result.outputs.front().values.get(0) == Approx(mean));
}

TEST_CASE("Slices are joined where they change chips, unless told otherwise", "[passes]") {
  const std::string workload = R"(
machine: {tiles: 4}
tensors: {x: {shape: [8, 16]}}
ops: [{name: a, op: relu, inputs: [x]}, {name: b, op: tanh, inputs: [a], chip: 1}]
run: {batch_serialization: {factor: 2}})";
  CHECK(schedule_of(workload) == "a0 a1 X b0 b1");
  CHECK(schedule_of(workload, {"run.batch_serialization.concat_on=[]"}) == "a0 X0 b0 a1 X1 b1");
}

}  // namespace tilesim
