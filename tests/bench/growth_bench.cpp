// How time and memory grow when one thing is made ten times as large.
#include <fmt/core.h>

#include "sim/report/output_files.hpp"
#include "tests/bench/process.hpp"

namespace tilesim {
namespace {

constexpr int tenfold = 10;

void record_growth(benchmark::State& state, const Strings& usual, const Strings& larger) {
  const Measurement before = quickest_run(usual);
  const Measurement after = quickest_run(larger);
  record(state, after);
  state.counters["time_growth"] = after.seconds / before.seconds;
  state.counters["memory_growth"] = after.peak_mib / before.peak_mib;
}

/// The tiles have room for the larger run, so that neither looks for a way to fit.
void growth(benchmark::State& state, const std::string& workload, const std::string& key,
            double usual, const Strings& fixed = {}) {
  const auto with = [&](double value) {
    Strings overrides = fixed;
    overrides.push_back(fmt::format("{}={}", key, value));
    overrides.emplace_back("machine.tile.memory=16MiB");
    return run_words(workload, overrides);
  };
  record_growth(state, with(usual), with(tenfold * usual));
}

#define GROWTH(name, ...) BENCHMARK_CAPTURE(growth, name, __VA_ARGS__)->Apply(timed_once)

GROWTH(layers, "workloads/bert.yaml", "params.layers", 12);
GROWTH(non_zeros, "tests/bench/sparse.yaml", "ops.y.weights.density", 1.0 / 64);
GROWTH(slices, "workloads/serialised_layer.yaml", "run.batch_serialization.factor", 16);
GROWTH(tiles, "tests/bench/product.yaml", "machine.tiles", 1472);
GROWTH(chips, "tests/bench/replicas.yaml", "run.replicas", 6);
GROWTH(steps, "tests/bench/stream.yaml", "run.steps", 100'000);

GROWTH(serving_layers, "workloads/llama2_7b.json", "params.layers", 32,
       {"params.tensor_parallel=32"});
GROWTH(serving_chips, "workloads/llama2_7b.json", "params.data_parallel", 3,
       {"params.tensor_parallel=32"});
GROWTH(serving_context, "workloads/llama2_7b.json", "params.context", 1024,
       {"params.tensor_parallel=32"});

GROWTH(training_layers, "workloads/bert_pretraining.yaml", "params.each", 1);
GROWTH(training_chips, "workloads/train_mlp.yaml", "run.replicas", 32, {"params.last_stage=1"});
GROWTH(training_micro_batches, "workloads/train_mlp.yaml", "train.accumulation", 1000,
       {"params.last_stage=1"});

/// No two share a plan, and every result is live to the end.
std::string distinct_ops(int count) {
  std::string text = "machine: {tiles: 64, tile: {memory: 16 MiB}}\n";
  text += "tensors: {x: {shape: [16, 64]}}\nops:\n";
  for (int i = 1; i <= count; ++i) {
    text += fmt::format("- {{name: y{0}, op: reduce, inputs: [x], dims: [0], scale: {0}}}\n", i);
  }
  return text;
}

void growth_in_distinct_ops(benchmark::State& state) {
  constexpr int usual = 1'000;
  const report::TemporaryFolder folder;
  const auto with = [&](int count) {
    const std::filesystem::path file = folder.path() / fmt::format("{}.yaml", count);
    report::write_whole(file, distinct_ops(count));
    return run_words(file, {});
  };
  record_growth(state, with(usual), with(tenfold * usual));
}

/// A list of products, whose rows grow by `step` from one to the next.
Strings layer_list(const report::TemporaryFolder& folder, int layers, int rows, int step,
                   int width) {
  std::string text = "Layer,M,N,K\n";
  for (int i = 0; i < layers; ++i) {
    text += fmt::format("l{0},{1},{2},{2}\n", i, rows + step * i, width);
  }
  const std::filesystem::path file = folder.path() / fmt::format("{}.csv", layers);
  report::write_whole(file, text);
  return run_words(file, {});
}

void equal_layers(benchmark::State& state) {
  const report::TemporaryFolder folder;
  record_growth(state, layer_list(folder, 10, 1024, 0, 1024),
                layer_list(folder, 1000, 1024, 0, 1024));
}

void distinct_layers(benchmark::State& state) {
  const report::TemporaryFolder folder;
  record_growth(state, layer_list(folder, 30, 64, 8, 256), layer_list(folder, 300, 64, 8, 256));
}

Strings pipeline(const report::TemporaryFolder& folder, int stages) {
  std::string tensors = "run: {steps: 100}\ntensors:\n  y0: {shape: [512, 4096], dtype: half}\n";
  std::string ops = "ops:\n";
  for (int i = 0; i < stages; ++i) {
    tensors += fmt::format("  w{}: {{shape: [4096, 4096], dtype: half, weight: true}}\n", i);
    ops += fmt::format(
        "  - {{name: h{0}, op: matmul, inputs: [y{0}, w{0}], stage: {0}}}\n"
        "  - {{name: y{1}, op: gelu, inputs: [h{0}]}}\n",
        i, i + 1);
  }
  const std::filesystem::path file = folder.path() / fmt::format("{}.yaml", stages);
  report::write_whole(file, tensors + ops);
  return run_words(file, {});
}

void pipeline_stages(benchmark::State& state) {
  const report::TemporaryFolder folder;
  record_growth(state, pipeline(folder, 4), pipeline(folder, 32));
}

/// One replica of 1,024 whole chips, each of which is a stage.
void longest_pipeline(benchmark::State& state) {
  constexpr int stages = 1024;
  std::string text = "run: {steps: 4}\ntensors: {y0: {shape: [64, 64], dtype: half}}\nops:\n";
  for (int i = 0; i < stages; ++i) {
    text += fmt::format("  - {{name: y{1}, op: gelu, inputs: [y{0}], stage: {0}}}\n", i, i + 1);
  }
  const report::TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "pipeline.yaml";
  report::write_whole(file, text);
  record(state, quickest_run(run_words(file, {})));
}

BENCHMARK(longest_pipeline)->Name("large/pipeline_1024_chips")->Apply(timed_once);
BENCHMARK(equal_layers)->Name("growth/equal_layers_10_to_1000")->Apply(timed_once);
BENCHMARK(distinct_layers)->Name("growth/distinct_layers_30_to_300")->Apply(timed_once);
BENCHMARK(pipeline_stages)->Name("growth/stages_4_to_32")->Apply(timed_once);
BENCHMARK(growth_in_distinct_ops)->Name("growth/distinct_ops")->Apply(timed_once);

}  // namespace
}  // namespace tilesim
