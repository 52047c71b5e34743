#pragma once

#include <string>
#include <vector>

#include <benchmark/benchmark.h>

namespace tilesim {

using Strings = std::vector<std::string>;

/// A process, from its start to its exit.
struct Measurement {
  double seconds = 0;
  double peak_mib = 0;
  std::string output;
};

/// Throws if the program fails.
Measurement measure(Strings words);

/// The quickest of five runs, or of as many as take three seconds. Other work on the computer can
/// only slow one down.
Measurement quickest_run(const Strings& words);

/// `workload` is a path from the project's root, and `overrides` are as for `--set`.
Strings run_words(const std::string& workload, const Strings& overrides);

/// Gives a benchmark its time and its peak memory.
void record(benchmark::State& state, const Measurement& measurement);

/// For a benchmark that times itself.
void timed_once(benchmark::internal::Benchmark* benchmark);

}  // namespace tilesim
