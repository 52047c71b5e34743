#include "tests/bench/process.hpp"

#include <algorithm>
#include <chrono>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/input/formats/files.hpp"
#include "sim/report/output_files.hpp"

namespace tilesim {

Measurement measure(Strings words) {
  constexpr double kib_per_mib = 1024;
  const TemporaryFolder folder;
  const std::filesystem::path output = folder.path() / "output";
  const std::filesystem::path peak = folder.path() / "peak";
  // A child's peak memory starts at its parent's, so GNU time, which is small, stands between.
  words.insert(words.begin(), {"time", "--format=%M", "--output", peak});
  std::vector<char*> arguments;
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error(fmt::format("this failed: {}", fmt::join(words, " ")));
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  return {seconds.count(), std::stod(read_text(peak, {})) / kib_per_mib, read_text(output, {})};
}

Measurement quickest_run(const Strings& words) {
  constexpr int most_runs = 5;
  constexpr double enough_seconds = 3;
  Measurement best = measure(words);
  for (int runs = 1; runs < most_runs && runs * best.seconds < enough_seconds; ++runs) {
    best = std::ranges::min(best, measure(words), {}, &Measurement::seconds);
  }
  return best;
}

Strings run_words(const std::string& workload, const Strings& overrides) {
  Strings words{TILESIM_PROGRAM, "run", std::filesystem::path(TILESIM_SOURCE_DIR) / workload};
  for (const std::string& assignment : overrides) {
    words.insert(words.end(), {"--set", assignment});
  }
  return words;
}

void record(benchmark::State& state, const Measurement& measurement) {
  while (state.KeepRunning()) {
    state.SetIterationTime(measurement.seconds);
  }
  state.counters["peak_MiB"] = measurement.peak_mib;
}

void timed_once(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace tilesim
