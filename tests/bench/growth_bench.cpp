// How time and memory grow when one thing is made ten times as large.
#include <fmt/core.h>

#include "sim/report/output_files.hpp"
#include "tests/bench/process.hpp"

namespace tilesim {
namespace {

constexpr int tenfold = 10;

void record_growth(benchmark::State& state, const Strings& usual, const Strings& larger) {
  const Measurement before = best_of_five(usual);
  const Measurement after = best_of_five(larger);
  record(state, after);
  state.counters["time_growth"] = after.seconds / before.seconds;
  state.counters["memory_growth"] = after.peak_mib / before.peak_mib;
}

/// The tiles have room for the larger run, so that neither looks for a way to fit.
void growth(benchmark::State& state, const std::string& workload, const std::string& key,
            double usual) {
  const auto with = [&](double value) {
    return run_words(workload, {fmt::format("{}={}", key, value), "machine.tile.memory=16MiB"});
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
  const TemporaryFolder folder;
  const auto with = [&](int count) {
    const std::filesystem::path file = folder.path() / fmt::format("{}.yaml", count);
    write_whole(file, distinct_ops(count));
    return run_words(file, {});
  };
  record_growth(state, with(usual), with(tenfold * usual));
}

BENCHMARK(growth_in_distinct_ops)->Name("growth/distinct_ops")->Apply(timed_once);

}  // namespace
}  // namespace tilesim
