#include <fmt/format.h>

#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* static_layer = R"(
params: {batch: 8, dtype: half}
machine: {tiles: 24}
tensors: {x: {shape: [$batch, 48], dtype: $dtype}}
ops:
  - {name: y, op: sparse_fc, static: true, inputs: [x], weights: {shape: [32, 48], density: 0.2}})";

/// Small whole numbers, so that every order of adding them is exact. Each row and each column of
/// blocks has a sparsity of its own, so some are empty and some full.
Array uneven_matrix(Dice& dice, const Shape& shape, Count block, Count most_sparsity) {
  Counts sparsities;
  for (Count line = 0; line < (shape[0] + shape[1]) / block; ++line) {
    sparsities.push_back(dice.one_in(5) ? most_sparsity : 1);
  }
  Array matrix({shape});
  for (Count top = 0; top < shape[0]; top += block) {
    for (Count left = 0; left < shape[1]; left += block) {
      const Count sparsity = sparsities[top / block] * sparsities[(shape[0] + left) / block];
      const Count elements = dice.one_in(2 * sparsity) ? block * block : 0;
      for (Count i = 0; i < elements; ++i) {
        matrix.set((top + i / block) * shape[1] + left + i % block, dice.among({-2, -1, 1, 2}));
      }
    }
  }
  return matrix;
}

Numbers times_transposed(const Array& x, const Array& weights) {
  const Count outputs = weights.type().shape[0];
  const Count inputs = weights.type().shape[1];
  Numbers sums(x.type().shape[0] * outputs);
  for (Count i = 0; i < std::ssize(sums) * inputs; ++i) {
    sums[i / inputs] +=
        x.get(i / weights.size() * inputs + i % inputs) * weights.get(i % weights.size());
  }
  return sums;
}

template <class Fact>
Fact static_fact(const Result& result, const std::string& name) {
  return std::get<Fact>(
      std::ranges::find(result.ops[0].facts, name, &PlanFacts::value_type::first)->second);
}

}  // namespace

TEST_CASE("Static layers of random patterns match dense arithmetic", "[static_sparse]") {
  FOR_SEEDS(dice, 200);
  const Scratch scratch;
  const Count block = dice.among({1, 1, 1, 4, 8, 16, 12, 32});
  const Count most = block == 1 ? 60 : 96 / block;
  const Shape shape{block * dice.between(1, most), block * dice.between(1, most)};
  const Array weights = uneven_matrix(dice, shape, block, dice.among({1, 10, 1000}));
  const Array x = uneven_matrix(dice, {dice.among({1, 6, 16, 37, 96}), shape[1]}, 1, 1);
  const Result result = checked_run(
      static_layer, {"tensors.x.shape=null", "tensors.x.data=" + scratch.write("x.npy", to_npy(x)),
                     "ops.y.weights={file: " + scratch.write("w.npy", to_npy(weights)) + "}",
                     fmt::format("ops.y.block={}", block),
                     fmt::format("params.dtype={}", dice.among({"half", "float"})),
                     fmt::format("machine.tiles={}", dice.among({1, 2, 3, 7, 24, 101})),
                     fmt::format("machine.tile.workers={}", dice.among({6, 6, 1, 9})),
                     fmt::format("run.steps={}", dice.among({1, 1, 3})),
                     fmt::format("tensors.x.mapping={}", dice.among({"auto", "linear"}))});
  CHECK(numbers_of(result.outputs[0].values) == times_transposed(x, weights));
}

TEST_CASE("Every pinned split of a static layer gives the right values", "[static_sparse]") {
  const Count parts = GENERATE(1, 2, 3);
  const Count bands = GENERATE(1, 2, 4);
  const Result result =
      checked_run(static_layer, {"params.batch=200", "machine.tiles=37",
                                 fmt::format("ops.y.partition=[{}, {}]", parts, bands)});
  CHECK(static_fact<Counts>(result, "partition") == Counts{parts, bands});
  CHECK(static_fact<bool>(result, "resident_values") == (parts == 1));
}

TEST_CASE("A static layer may be empty, grouped, or of float blocks of 16", "[static_sparse]") {
  CHECK(numbers_of(checked_run(static_layer, {"ops.y.weights.density=0"}).outputs[0].values) ==
        Numbers(256));
  const Result grouped =
      checked_run(static_layer, {"ops.y.groups=2", "ops.y.weights.shape=[32, 24]"});
  CHECK(static_fact<Count>(grouped, "groups") == 2);
  const Result blocks = checked_run(static_layer, {"ops.y.block=16", "params.dtype=float"});
  CHECK(static_fact<Count>(blocks, "block") == 16);
}

TEST_CASE("A static layer reads another's result where it lies", "[static_sparse]") {
  const Result result = checked_run(R"(
machine: {tiles: 24}
tensors: {x: {shape: [6, 64], dtype: half}}
ops:
  - &layer {name: a, op: sparse_fc, static: true, inputs: [x], weights: {shape: [64, 64], density: 0.2}}
  - {<<: *layer, name: b, inputs: [a]}
  - {name: c, op: relu, inputs: [b]}
  - {<<: *layer, name: d, inputs: [c]})");
  CHECK(result.ops[1].estimate.cycles.phases() == result.ops[0].estimate.cycles.phases());
  CHECK(result.ops[1].estimate.cycles.phases().size() == 3);
}

TEST_CASE("What a static layer cannot do is refused by name", "[static_sparse]") {
  const auto [setting, cause] = GENERATE(table<std::string, std::string>({
      {"bucket_oversize=1", "no buckets"},
      {"shared_buckets=true", "no buckets"},
      {"grad_weights_exchange_buckets=true", "no buckets"},
      {"passes=[forward, grad_input]", "only the forward pass"},
      {"plan_passes=[grad_weights]", "only the forward pass"},
      {"use_dense=auto", "never runs dense"},
      {"cost_model=corrected", "only the vendor's"},
      {"partials=float", "its data's type"},
      {"partition=[1, 2, 2]", "two splits"},
      {"partition=[3, 1]", "leaves a part"},
      {"memory_proportion=0.00001", "smallest static plan"},
  }));
  CHECK_THROWS_WITH(timed_run(static_layer, {"ops.y." + setting}),
                    Contains(setting.substr(0, setting.find('='))) && Contains(cause));
}

TEST_CASE("A static layer ignores the run's choices that it does not have", "[static_sparse]") {
  CHECK(
      timed_run(static_layer, {"run.partials=float", "run.cost_model=corrected"}).profile.cycles ==
      timed_run(static_layer).profile.cycles);
}

TEST_CASE("A static layer whose offsets pass 16 bits is refused", "[static_sparse]") {
  CHECK_NOTHROW(timed_run(static_layer, {"machine.tiles=1", "params.batch=680"}));
  CHECK_THROWS_WITH(timed_run(static_layer, {"machine.tiles=1", "params.batch=684"}),
                    Contains("16 bits"));
}

}  // namespace tilesim
