// Whole runs of the program, from its start to its exit.
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/report/output_files.hpp"

namespace tilesim {
namespace {

/// Returns the peak resident memory in KiB, or 0 if the program failed.
long run_quietly(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);

  int status = 0;
  rusage usage{};
  const bool done = error == 0 && wait4(child, &status, 0, &usage) == child && status == 0;
  return done ? usage.ru_maxrss : 0;
}

void measure(benchmark::State& state, const std::vector<std::string>& words) {
  constexpr double kib_per_mib = 1024;
  const long peak = run_quietly(words);
  if (peak == 0) {
    state.SkipWithError("tilesim failed");
  }
  state.counters["peak_MiB"] = static_cast<double>(peak) / kib_per_mib;
}

/// `workload` is a path from the project's root.
void run(benchmark::State& state, const std::string& workload,
         const std::vector<std::string>& overrides, const std::string& command = "run") {
  std::vector<std::string> words{TILESIM_PROGRAM, command, TILESIM_SOURCE_DIR "/" + workload};
  for (const std::string& assignment : overrides) {
    words.insert(words.end(), {"--set", assignment});
  }
  while (state.KeepRunning()) {
    measure(state, words);
  }
}

/// Many points of one workload, of which each differs only in its seed.
void sweep(benchmark::State& state, const std::string& workload, const std::string& settings) {
  std::string study = "workload: " TILESIM_SOURCE_DIR "/" + workload + "\nsweep: {" + settings;
  study += "run.seed: [";
  for (std::int64_t seed = 0; seed < state.range(0); ++seed) {
    study += std::to_string(seed) + ",";
  }
  while (state.KeepRunning()) {
    const TemporaryFolder folder;
    write_whole(folder.path() / "study.yaml", study + "]}");
    measure(state, {TILESIM_PROGRAM, "sweep", folder.path() / "study.yaml", "--out", folder.path(),
                    "--jobs", std::to_string(state.range(1))});
  }
}

BENCHMARK_CAPTURE(sweep, product_2048, "tests/bench/product.yaml", "")
    ->ArgNames({"points", "jobs"})
    ->ArgsProduct({{20}, {1, 2}})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(sweep, tiny, "tests/bench/product.yaml", "machine.tiles: 16, params.n: 64, ")
    ->ArgNames({"points", "jobs"})
    ->ArgsProduct({{10, 1000}, {1, 2}})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

#define WHOLE_RUN(name, workload, ...)                  \
  BENCHMARK_CAPTURE(run, name, workload, {__VA_ARGS__}) \
      ->Unit(benchmark::kMillisecond)                   \
      ->UseRealTime()

WHOLE_RUN(sum_axis_0, "tests/bench/sum.yaml");
WHOLE_RUN(sum_axis_0_tenth, "tests/bench/sum.yaml", "tensors.x.shape.0=1638");
WHOLE_RUN(sum_axis_1, "tests/bench/sum.yaml", "ops.y.dims=[1]");
WHOLE_RUN(sum_axis_1_tenth, "tests/bench/sum.yaml", "ops.y.dims=[1]", "tensors.x.shape.0=1638");
WHOLE_RUN(product_2048, "tests/bench/product.yaml");
WHOLE_RUN(product_4096, "tests/bench/product.yaml", "params.n=4096");
WHOLE_RUN(product_2048_million_steps, "tests/bench/product.yaml", "run.steps=1000000");
WHOLE_RUN(sparse_4096, "tests/bench/sparse.yaml");
WHOLE_RUN(sparse_4096_every_ring, "tests/bench/sparse.yaml", "ops.y.weights.skew=1",
          "ops.y.bucket_oversize=0");
BENCHMARK_CAPTURE(run, sparse_4096_plan, "tests/bench/sparse.yaml", {}, "plan")
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
WHOLE_RUN(bert_base, "workloads/bert.yaml");
WHOLE_RUN(bert_one_layer, "workloads/bert.yaml", "params.layers=1");
WHOLE_RUN(mobile_block, "workloads/mobile_block.yaml");
WHOLE_RUN(replicas_6, "tests/bench/replicas.yaml", "run.replicas=6");
WHOLE_RUN(replicas_64, "tests/bench/replicas.yaml", "run.replicas=64");
WHOLE_RUN(streamed_ten_steps, "tests/bench/stream.yaml", "run.steps=10");
WHOLE_RUN(streamed_million_steps, "tests/bench/stream.yaml", "run.steps=1000000");
WHOLE_RUN(pipelined_bert, "workloads/pipelined_bert.yaml");
WHOLE_RUN(published_reductions, "workloads/reductions.yaml");

}  // namespace
}  // namespace tilesim
