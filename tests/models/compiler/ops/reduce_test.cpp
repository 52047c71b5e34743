#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/jobs.hpp"
#include "tests/support/layouts.hpp"

namespace tilesim {
namespace {

std::string random_mapping(Dice& dice, Count tiles) {
  return dice.among<std::string>({"auto", "linear",
                                  fmt::format("{{tiles: {}}}", dice.between(1, tiles)),
                                  fmt::format("{{tile: {}}}", dice.between(0, tiles - 1))});
}

std::string random_reduction(Dice& dice, Count tiles) {
  using Pair = std::pair<std::string, std::string>;
  const std::string real = dice.among<std::string>({"float", "half"});
  const auto [function, type] = dice.among<Pair>({{"add", real},
                                                  {"add", real},
                                                  {"add", "int"},
                                                  {"square_add", real},
                                                  {"square_add", "int"},
                                                  {"log_add", real},
                                                  {"mul", real},
                                                  {"mul", "int"},
                                                  {"max", real},
                                                  {"min", real},
                                                  {"max", "int"},
                                                  {"min", "unsigned"},
                                                  {"and", "bool"},
                                                  {"or", "bool"}});
  Shape shape = random_shape(dice, 3, dice.among({4, 12, 30}));
  Counts dims = dice.permutation(std::ssize(shape));
  dims.resize(dice.between(1, std::ssize(shape)));
  shape[dims.front()] += 1;
  Shape kept = shape;
  for (const Count axis : dims) {
    kept[axis] = 1;
  }
  const bool linear = function.ends_with("add");
  const bool updates = linear && dice.one_in(2);
  const std::string scale = linear ? dice.among<std::string>({"null", "2", "k"}) : "null";
  return fmt::format(
      "tensors:\n  x: {{shape: {}, dtype: {}, mapping: {}}}\n"
      "  old: {{shape: {}, dtype: {}, mapping: {}}}\n  k: {{shape: [1], data: 3}}\n"
      "ops: [{{name: y, op: reduce, inputs: [x{}], fn: {}, dims: {}, scale: {}}}]\n",
      shape, type, random_mapping(dice, tiles), kept, type, random_mapping(dice, tiles),
      updates ? ", old" : "", function, dims, scale);
}

}  // namespace

TEST_CASE("Every function and type passes its check, and times alike without values", "[ops]") {
  FOR_SEEDS(dice, 500);
  const Count tiles = dice.among({1, 3, 16, 200});
  const std::string workload = random_reduction(dice, tiles);
  const Strings machine{fmt::format("machine.tiles={}", tiles)};
  const Result checked = checked_run(workload, machine);
  const Simulation timed = timed_run(workload, machine);
  CHECK(checked.simulation->profile == timed.profile);
  CHECK(checked.simulation->memory.per_tile == timed.memory.per_tile);
  CHECK(timed.ops[0].cycles.total() == timed.profile.cycles);
}

TEST_CASE("A prime number of elements is summed exactly on any number of tiles", "[ops]") {
  const Result result = checked_run(
      "tensors: {x: {shape: [1009], data: 1}}\n"
      "ops: [{name: y, op: reduce, inputs: [x], dims: [-1], keep_dims: true}]",
      {fmt::format("machine.tiles={}", GENERATE(1, 3, 4, 1472))});
  CHECK(result.outputs[0].values.type().shape == Shape{1});
  CHECK(result.outputs[0].values.get(0) == 1009);
  CHECK(result.flops() == 1009);
}

TEST_CASE("A reduction's mistakes name the op and the key", "[ops]") {
  const std::string workload =
      "tensors: {x: {shape: [4, 5]}}\nops:\n  - {name: y, op: reduce, inputs: [x], dims: [0]}";
  CHECK_THROWS_WITH(job_of(workload, {"ops.y.dims=[2]"}), Contains("[4, 5] has no axis 2"));
  CHECK_THROWS_WITH(job_of(workload, {"ops.y.fn=and"}),
                    Contains("job.yaml:3: ops.y: fn and does not take float"));
  CHECK_THROWS_WITH(job_of(workload, {"ops.y.fn=sum"}), Contains("ops.y.fn"));
}

}  // namespace tilesim
