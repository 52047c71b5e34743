#include <fmt/format.h>

#include "sim/input/formats/npy.hpp"
#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* sparse_layer = R"(
params: {out: 32, in: 48, batch: 8, dtype: half}
machine: {tiles: 24}
tensors: {x: {shape: [$batch, $in], dtype: $dtype}, dy: {shape: [$batch, $out], dtype: $dtype}}
ops:
  - name: y
    op: sparse_fc
    inputs: [x, dy]
    passes: [forward, grad_input, grad_weights]
    weights: {shape: [$out, $in], density: 0.2})";

/// Small whole numbers, so that every order of adding them is exact. Some rows are much fuller.
Array random_matrix(Dice& dice, const Shape& shape, Count block, Count sparsity) {
  Array matrix({shape});
  const Count full_rows = dice.one_in(2) ? dice.between(0, shape[0] / 3) : 0;
  for (Count top = 0; top < shape[0]; top += block) {
    for (Count left = 0; left < shape[1]; left += block) {
      for (Count i = dice.one_in(top < full_rows ? 1 : sparsity) ? 0 : block * block;
           i < block * block; ++i) {
        matrix.set((top + i / block) * shape[1] + left + i % block, dice.among({-2, -1, 1, 2}));
      }
    }
  }
  return matrix;
}

/// The three passes, by dense arithmetic. The weights are [out, in / groups].
std::vector<Numbers> dense_passes(const Array& weights, const Array& x, const Array& dy) {
  const Count outputs = weights.type().shape[0];
  const Count columns = weights.type().shape[1];
  const Count inputs = x.type().shape[1];
  const Count rows_per_group = outputs / (inputs / columns);
  std::vector<Numbers> results{Numbers(dy.size()), Numbers(x.size()), Numbers(weights.size())};
  for (Count i = 0; i < x.type().shape[0] * weights.size(); ++i) {
    const Count at = i % weights.size();
    const Count group = at / columns / rows_per_group;
    const Count of_dy = i / weights.size() * outputs + at / columns;
    const Count of_x = i / weights.size() * inputs + group * columns + at % columns;
    results[0][of_dy] += weights.get(at) * x.get(of_x);
    results[1][of_x] += weights.get(at) * dy.get(of_dy);
    results[2][at] += weights.get(at) != 0 ? dy.get(of_dy) * x.get(of_x) : 0;
  }
  return results;
}

/// Gives the layer its weights, x and dy from files.
Strings file_overrides(const Scratch& scratch, const Array& weights, const Array& x,
                       const Array& dy) {
  return {"tensors.x.shape=null", "tensors.dy.shape=null",
          "tensors.x.data=" + scratch.write("x.npy", to_npy(x)),
          "tensors.dy.data=" + scratch.write("dy.npy", to_npy(dy)),
          "ops.y.weights={file: " + scratch.write("w.npy", to_npy(weights)) + "}"};
}

std::vector<Numbers> output_values(const Result& result) {
  std::vector<Numbers> values;
  for (const NamedArray& output : result.outputs) {
    values.push_back(numbers_of(output.values));
  }
  return values;
}

/// Makes `sparse_layer` three groups of 32 x 48, and then applies some more overrides.
Strings in_three_groups(const Strings& more = {}) {
  Strings overrides{"ops.y.groups=3", "params.out=96", "tensors.x.shape=[8, 144]"};
  overrides.insert(overrides.end(), more.begin(), more.end());
  return overrides;
}

Strings random_options(Dice& dice) {
  return {fmt::format("params.dtype={}", dice.among({"half", "float"})),
          fmt::format("machine.tiles={}", dice.among({1, 6, 24})),
          fmt::format("machine.tile.workers={}", dice.among({6, 6, 1, 9})),
          fmt::format("machine.exchange.bytes_per_cycle={}", dice.among({4, 4, 1, 6})),
          fmt::format("run.steps={}", dice.among({1, 1, 1, 4})),
          fmt::format("tensors.x.mapping={}", dice.among({"auto", "linear"})),
          fmt::format("ops.y.partials={}", dice.among({"half", "float"})),
          fmt::format("ops.y.shared_buckets={}", dice.one_in(2)),
          fmt::format("ops.y.grad_weights_exchange_buckets={}", dice.one_in(2)),
          fmt::format("ops.y.bucket_oversize={}", dice.among({0.0, 0.3})),
          fmt::format("ops.y.use_dense={}", dice.one_in(10))};
}

template <class Fact>
Fact fact_named(const Result& result, const std::string& name) {
  return std::get<Fact>(
      std::ranges::find(result.ops[0].facts, name, &PlanFacts::value_type::first)->second);
}

}  // namespace

TEST_CASE("Random patterns match dense arithmetic in all three passes", "[ops]") {
  FOR_SEEDS(dice, 300);
  const Scratch scratch;
  const Count block = dice.among({1, 1, 1, 4, 8, 16, 12});
  const Count most = block == 1 ? 40 : 48 / block;
  const Shape shape{block * dice.between(2, most), block * dice.between(2, most)};
  const Count batch = dice.among({1, 6, 16, 32});
  const Array weights = random_matrix(dice, shape, block, dice.among({2, 5, 30}));
  const Array x = random_matrix(dice, {batch, shape[1]}, 1, 1);
  const Array dy = random_matrix(dice, {batch, shape[0]}, 1, 1);

  Strings overrides = random_options(dice);
  std::ranges::copy(file_overrides(scratch, weights, x, dy), std::back_inserter(overrides));
  overrides.push_back(fmt::format("ops.y.block={}", block));
  if (batch >= 16 && dice.one_in(2)) {
    overrides.insert(
        overrides.end(),
        {"machine.tiles=24", fmt::format("ops.y.partition=[{}, {}, {}]", dice.between(1, 2),
                                         dice.between(1, 2), dice.among({2, 4}))});
  }
  const Result result = checked_run(sparse_layer, overrides);
  CHECK(output_values(result) == dense_passes(weights, x, dy));
  CHECK(timed_run(sparse_layer, overrides).profile == result.simulation->profile);
}

TEST_CASE("Grouped layers match dense arithmetic in all three passes", "[ops]") {
  FOR_SEEDS(dice, 150);
  const Scratch scratch;
  const Count groups = dice.between(2, 5);
  const Count block = dice.among({1, 1, 1, 4, 8, 16});
  const Count most = block == 1 ? 25 : 32 / block;
  const Shape shape{groups * block * dice.between(1, most), block * dice.between(1, most)};
  const Count batch = dice.among({1, 6, 16, 32});
  const Array weights = random_matrix(dice, shape, block, dice.among({2, 5, 30}));
  const Array x = random_matrix(dice, {batch, groups * shape[1]}, 1, 1);
  const Array dy = random_matrix(dice, {batch, shape[0]}, 1, 1);

  Strings overrides = random_options(dice);
  std::ranges::copy(file_overrides(scratch, weights, x, dy), std::back_inserter(overrides));
  overrides.insert(overrides.end(),
                   {fmt::format("ops.y.groups={}", groups), fmt::format("ops.y.block={}", block),
                    fmt::format("machine.tiles={}", dice.among({5, 24, 61})),
                    fmt::format("ops.y.use_dense={}", dice.one_in(4)),
                    fmt::format("ops.y.cost_model={}", dice.among({"vendor", "corrected"}))});
  const Result result = checked_run(sparse_layer, overrides);
  CHECK(output_values(result) == dense_passes(weights, x, dy));
  CHECK(timed_run(sparse_layer, overrides).profile == result.simulation->profile);
}

TEST_CASE("Drawn groups spill within their own tiles, and the report has their plan", "[ops]") {
  const bool buckets_move = GENERATE(false, true);
  const Result result = checked_run(
      sparse_layer,
      in_three_groups({"ops.y.partition=[2, 2, 2]", "ops.y.weights.skew=2",
                       "ops.y.bucket_oversize=0",
                       fmt::format("ops.y.grad_weights_exchange_buckets={}", buckets_move)}));
  CHECK(fact_named<Counts>(result, "shape") == Counts{96, 48});
  CHECK(fact_named<Count>(result, "groups") == 3);
  CHECK(fact_named<Count>(result, "group_split") == 3);
  CHECK(fact_named<Count>(result, "nonzeros") == 3 * 307);  // A fifth of 32 x 48 in each.
  CHECK(fact_named<Counts>(result, "overflow") == Counts{2, 2, 2});
  CHECK(fact_named<Count>(result, "visits") == 3);
  CHECK(fact_named<Counts>(result, "initial_distribution") == Counts{1, 1, 1, 2});
  CHECK(fact_named<Counts>(result, "mappings.forward") == Counts{0, 3, 1, 2});
  CHECK(fact_named<Counts>(result, "mappings.grad_input") == Counts{0, 1, 3, 2});
  CHECK(fact_named<Counts>(result, "mappings.grad_weights") ==
        (buckets_move ? Counts{0, 3, 2, 1} : Counts{0, 1, 3, 2}));
}

TEST_CASE("Groups take N:M patterns, subdivided blocks and empty matrices", "[ops]") {
  const auto nonzeros = [](const Strings& overrides) {
    return fact_named<Count>(checked_run(sparse_layer, in_three_groups(overrides)), "nonzeros");
  };
  CHECK(nonzeros({"ops.y.weights={shape: [96, 48], keep: [2, 4]}"}) == 96 * 24);
  CHECK(nonzeros({"ops.y.block=16", "ops.y.weights.density=0.5", "params.dtype=float"}) == 96 * 24);
  CHECK(nonzeros({"ops.y.weights.density=0"}) == 0);
}

TEST_CASE("A grouped layer's mistakes are named", "[ops]") {
  const auto [assignment, message] = GENERATE(table<std::string, std::string>({
      {"ops.y.groups=0", "groups"},
      {"ops.y.groups=5", "5 groups cannot share the 96 outputs"},
      {"tensors.x.shape=[8, 48]", "weights of shape [96, 48] in 3 groups need half [8, 144]"},
      {"tensors.dy.shape=[8, 32]", "need half [8, 96]"},
      {"ops.y.block=12", "a group has 32 outputs, which is not whole blocks of 12"},
      {"ops.y.partition=[4, 3, 1]", "needs 12 tiles for each of 3 groups"},
      {"machine.tiles=2", "each of the 3 groups needs a tile of its own"},
  }));
  CHECK_THROWS_WITH(job_of(sparse_layer, in_three_groups({assignment})), Contains(message));
}

TEST_CASE("Layers that differ only in their groups do not share a pattern", "[ops]") {
  const Result result = checked_run(R"(
machine: {tiles: 8}
tensors: {x: {shape: [8, 32]}, z: {shape: [8, 64]}}
ops:
  - &layer {name: a, op: sparse_fc, inputs: [x], weights: {shape: [32, 32], density: 0.2}}
  - {<<: *layer, name: b, inputs: [z], groups: 2})");
  CHECK(result.ops[1].facts != result.ops[0].facts);
}

TEST_CASE("A dense layer may have more groups than tiles", "[ops]") {
  const Result result =
      checked_run(sparse_layer, in_three_groups({"machine.tiles=2", "ops.y.use_dense=auto"}));
  CHECK(fact_named<bool>(result, "use_dense"));
}

TEST_CASE("The matrix unit's weight gradient, and spills round every ring, are right", "[ops]") {
  const Strings on_amp{"params.out=64", "params.in=64", "params.batch=64", "ops.y.block=16",
                       "ops.y.weights.density=0.5"};
  CHECK(fact_named<Strings>(checked_run(sparse_layer, on_amp), "methods").back() ==
        "GradWAMPBlock");

  const Result spilt = checked_run(
      sparse_layer, {"ops.y.partition=[4, 3, 2]", "ops.y.weights.skew=2", "ops.y.bucket_oversize=0",
                     fmt::format("ops.y.grad_weights_exchange_buckets={}", GENERATE(false, true))});
  CHECK(fact_named<Counts>(spilt, "overflow") == Counts{4, 3, 2});
}

TEST_CASE("Sparse cases 2 and 5: odd batches and empty matrices run, with a note", "[ops]") {
  const Result padded = checked_run(sparse_layer, {"params.batch=6"});
  CHECK(padded.ops[0].notes.front() == "the batch is padded from 6 to 8");
  const Result empty = checked_run(sparse_layer, {"ops.y.weights.density=0"});
  CHECK(empty.flops() == 0);
  CHECK_THAT(text_report(empty, "job"), Contains("no non-zeros"));
  CHECK_THROWS_WITH(job_of(sparse_layer, {"ops.y.memory_proportion=0"}), Contains("more than 0"));
}

TEST_CASE("A prime batch is padded further, and a dense layer needs no offsets", "[ops]") {
  const Result padded = checked_run(
      sparse_layer, {"params.batch=4036", "params.out=4", "params.in=4", "ops.y.weights.density=1",
                     "machine.tile.memory=32KiB", "ops.y.memory_proportion=0.3"});
  CHECK(padded.ops[0].notes.front() == "the batch is padded from 4036 to 4040");

  Strings too_wide{"machine.tiles=1", "params.in=520", "params.batch=64"};
  CHECK_THROWS_WITH(job_of(sparse_layer, too_wide), Contains("16-bit"));
  too_wide.emplace_back("ops.y.use_dense=auto");
  CHECK(fact_named<bool>(checked_run(sparse_layer, too_wide), "use_dense"));
}

TEST_CASE("Two patterns have one estimate, and the gap names the spills", "[ops]") {
  const Strings pinned{"params.out=256", "params.in=256", "ops.y.passes=[forward]",
                       "ops.y.partition=[6, 4, 1]"};
  Strings with_skew = pinned;
  with_skew.emplace_back("ops.y.weights.skew=0.5");
  const Result uniform = checked_run(sparse_layer, pinned);
  const Result skewed = checked_run(sparse_layer, with_skew);
  CHECK(skewed.estimated_cycles() == uniform.estimated_cycles());
  CHECK(uniform.simulation->ops[0].cycles.of(Activity::Propagation) == Cycles(0));
  CHECK(Gap(skewed.simulation->ops[0].cycles, skewed.ops[0].estimate.cycles).largest_cause() ==
        Activity::Propagation);

  const std::string remedy = remedy_of(skewed.ops[0], skewed.simulation->ops[0]);
  const std::size_t number = remedy.find("bucket_oversize to ") + 19;
  with_skew.push_back("ops.y.bucket_oversize=" +
                      remedy.substr(number, remedy.find(',', number) - number));
  CHECK(fact_named<Counts>(checked_run(sparse_layer, with_skew), "overflow") == Counts{1, 1, 1});
}

TEST_CASE("use_dense: auto takes whichever is estimated faster", "[ops]") {
  const auto runs_dense = [](const std::string& density) {
    return fact_named<bool>(
        plan_job(job_of(sparse_layer, {"params.out=1024", "params.in=1024", "ops.y.use_dense=auto",
                                       "ops.y.weights.density=" + density})),
        "use_dense");
  };
  CHECK(runs_dense("0.5"));
  CHECK_FALSE(runs_dense("0.001"));
}

TEST_CASE("The passes are scheduled apart, and reported as one op", "[ops]") {
  const Result result =
      checked_run(read_file(project_file("workloads/sparse_mlp.yaml")),
                  {"machine.tiles=16", "params.inputs=64", "params.hidden=96", "params.classes=16",
                   "tensors.x.dtype=float", "tensors.target.dtype=float"});
  CHECK(result.ops.size() == 8);
  CHECK(result.schedule.size() == 13);
  CHECK(result.simulation->ops[2].cycles.of("grad_input.multiply") > Cycles(0));
  CHECK(std::ranges::none_of(*result.checks, &OutputCheck::proves_little));
}

TEST_CASE("Equal sparse layers reuse their loops", "[ops]") {
  const Result result = checked_run(R"(
machine: {tiles: 8}
tensors: {x: {shape: [8, 32]}, z: {shape: [8, 32]}}
ops:
  - &layer {name: a, op: sparse_fc, inputs: [x], weights: {shape: [32, 32], density: 0.2, skew: 1}}
  - {<<: *layer, name: b, inputs: [z]})");
  CHECK(result.simulation->ops[1].cycles.of(Activity::Propagation) > Cycles(0));
}

TEST_CASE("A sparse layer's mistakes are named", "[ops]") {
  const auto [assignment, message] = GENERATE(table<std::string, std::string>({
      {"tensors.x.shape=[8, 47]",
       "x is half [8, 47], but weights of shape [32, 48] need half [8, 48]"},
      {"tensors.dy.shape=[4, 32]", "differ in batch"},
      {"ops.y.inputs=[x]", "a gradient pass needs dy"},
      {"ops.y.passes=null", "no pass reads it"},
      {"ops.y.partition=[9, 1, 1]", "use [8, 1, 1]"},
      {"ops.y.block=6", "no kernel"},
      {"ops.y.block=32", "not whole blocks of 32"},
      {"ops.y.weights.density=1.5", "use 0 to 1"},
      {"ops.y.passes=[backward]", "grad_input"},
      {"ops.y.weights.file=w.mtx", "no meaning beside 'file'"},
  }));
  CHECK_THROWS_WITH(job_of(sparse_layer, {assignment}), Contains(message));
  CHECK_THROWS_WITH(
      job_of(std::string(sparse_layer) + "\n  - {name: z, op: relu, inputs: [y.grad_weights]}"),
      Contains("sparse buckets"));
}

TEST_CASE("The oversize that is advised leaves nothing spilt", "[ops]") {
  const Strings pattern =
      GENERATE(Strings{"ops.y.weights.density=0.2", "ops.y.weights.skew=0.5"},
               Strings{"ops.y.weights.density=0.01", "ops.y.weights.skew=1"},
               Strings{"ops.y.weights.density=0.005", "ops.y.bucket_oversize=0"});
  Strings overrides{"params.out=512", "params.in=512", "ops.y.partition=[6, 4, 1]"};
  overrides.insert(overrides.end(), pattern.begin(), pattern.end());
  const Result spilling = plan_job(job_of(sparse_layer, overrides));
  const std::string remedy = spilling.ops[0].remedies.at(index(Activity::Propagation));
  const std::string lead = "set bucket_oversize to ";
  REQUIRE_THAT(remedy, Contains(lead));
  const std::size_t number = remedy.find(lead) + lead.size();
  overrides.push_back("ops.y.bucket_oversize=" +
                      remedy.substr(number, remedy.find(',', number) - number));
  CHECK(fact_named<Count>(checked_run(sparse_layer, overrides), "spilt_nonzeros") == 0);
}

TEST_CASE("A partition that is wrong on every axis is corrected in one go", "[ops]") {
  // Parts of two rows and two columns cover the matrix with 5 by 5, and 3 does not divide 4 grains.
  const auto job_with = [](const std::string& partition) {
    return job_of(sparse_layer, {"params.out=10", "params.in=10", "params.batch=16",
                                 "machine.tiles=128", "ops.y.partition=" + partition});
  };
  CHECK_THROWS_WITH(job_with("[6, 7, 3]"), Contains("use [5, 5, 1]"));
  CHECK_NOTHROW(job_with("[5, 5, 1]"));
}

TEST_CASE("The batch that is advised keeps a layer within its 16-bit offsets", "[ops]") {
  // Four tiles reach 64 KiB of input each, which is 32 rows of 2,048 floats in all.
  const auto job_with = [](const std::string& batch) {
    return job_of(sparse_layer, {"machine.tiles=4", "params.in=2048", "params.dtype=float",
                                 "ops.y.passes=[forward]", "params.batch=" + batch});
  };
  CHECK_THROWS_WITH(job_with("256"), Contains("a batch of 32"));
  CHECK_NOTHROW(job_with("32"));
}

}  // namespace tilesim
