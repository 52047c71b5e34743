// Whole runs of the program, each beside its yardstick.
#include <nlohmann/json.hpp>

#include "sim/report/output_files.hpp"
#include "tests/bench/clocked_floor.hpp"
#include "tests/bench/process.hpp"

namespace tilesim {
namespace {

void timing(benchmark::State& state, const std::string& workload, const Strings& overrides) {
  Strings words = run_words(workload, overrides);
  const Measurement run = quickest_run(words);
  record(state, run);
  state.counters["floor"] = clocked_floor();

  words.emplace_back("--json");
  const nlohmann::json report = nlohmann::json::parse(measure(words).output);
  double tile_cycles = 0;
  for (const nlohmann::json& cycles : report["tile_cycles"]) {
    tile_cycles += cycles.get<double>();
  }
  state.counters["times_floor"] = tile_cycles / run.seconds / state.counters["floor"];
}

#define TIMING(name, workload, ...) \
  BENCHMARK_CAPTURE(timing, name, workload, {__VA_ARGS__})->Apply(timed_once)

TIMING(product_2048, "tests/bench/product.yaml");
TIMING(product_4096, "tests/bench/product.yaml", "params.n=4096");
TIMING(sparse_4096, "tests/bench/sparse.yaml");
TIMING(sparse_every_ring, "tests/bench/sparse.yaml", "ops.y.weights.skew=1",
       "ops.y.bucket_oversize=0");
TIMING(sum_axis_0, "tests/bench/sum.yaml");
TIMING(bert_base, "workloads/bert.yaml");
TIMING(resnet50, "workloads/resnet50.yaml");
TIMING(pipelined_bert, "workloads/pipelined_bert.yaml");
TIMING(llama_decode, "workloads/llama2_7b.json", "params.tensor_parallel=32");
TIMING(llama_prefill, "workloads/llama2_7b.json", "params.tensor_parallel=32", "params.tokens=128");
TIMING(bert_pretraining, "workloads/bert_pretraining.yaml");
TIMING(resnet50_training, "workloads/resnet50_training.yaml");

/// A run on a very large machine, for its time and its memory alone.
void large(benchmark::State& state, const std::string& workload, const Strings& overrides) {
  record(state, quickest_run(run_words(workload, overrides)));
}

#define LARGE(name, workload, ...) \
  BENCHMARK_CAPTURE(large, name, workload, {__VA_ARGS__})->Apply(timed_once)

LARGE(sparse_every_ring_14720_tiles, "tests/bench/sparse.yaml", "ops.y.weights.skew=1",
      "ops.y.bucket_oversize=0", "machine.tiles=14720");
LARGE(all_reduce_1024_chips, "tests/bench/replicas.yaml", "run.replicas=1024");
LARGE(host_streams_1024_chips, "tests/bench/stream.yaml", "run.replicas=1024");
LARGE(llama_decode_1024_chips, "workloads/llama2_7b.json", "params.tensor_parallel=32",
      "params.data_parallel=32");
// The tiles have room for the code that copies so many shards, so it is compiled only once.
LARGE(bert_pretraining_1024_chips, "workloads/bert_pretraining.yaml", "run.replicas=256",
      "machine.tile.memory=1MiB");

void values(benchmark::State& state) {
  const TemporaryFolder folder;
  Strings words =
      run_words("tests/bench/product.yaml", {"tensors.a.dtype=float", "tensors.b.dtype=float"});
  words.insert(words.end(), {"--dump", folder.path()});
  const Measurement run = quickest_run(words);
  record(state, run);
  state.counters["eigen_s"] = std::stod(quickest_run({TILESIM_EIGEN_PRODUCT}).output);
  state.counters["times_eigen"] = run.seconds / state.counters["eigen_s"];
}

BENCHMARK(values)->Name("values/product_2048")->Apply(timed_once);

/// Many points of one product, of which each differs only in its seed.
void sweep(benchmark::State& state, const std::string& settings) {
  std::string study = "workload: " TILESIM_SOURCE_DIR "/tests/bench/product.yaml\n";
  study += "sweep: {" + settings + "run.seed: [";
  for (std::int64_t seed = 0; seed < state.range(0); ++seed) {
    study += std::to_string(seed) + ",";
  }
  const TemporaryFolder folder;
  write_whole(folder.path() / "study.yaml", study + "]}");
  record(state, measure({TILESIM_PROGRAM, "sweep", folder.path() / "study.yaml", "--out",
                         folder.path(), "--jobs", std::to_string(state.range(1))}));
}

BENCHMARK_CAPTURE(sweep, product_2048, "")
    ->ArgNames({"points", "jobs"})
    ->ArgsProduct({{40}, {1, 2}})
    ->Apply(timed_once);
BENCHMARK_CAPTURE(sweep, tiny, "machine.tiles: 16, params.n: 64, ")
    ->ArgNames({"points", "jobs"})
    ->ArgsProduct({{1000}, {1, 2}})
    ->Apply(timed_once);

}  // namespace
}  // namespace tilesim
