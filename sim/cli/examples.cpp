#include "sim/cli/examples.hpp"

#include <array>

#include <fmt/core.h>

namespace tilesim::cli {
namespace {

struct Example {
  std::string_view command;
  std::string_view arguments;
  std::string_view purpose;
};

constexpr auto examples = std::to_array<Example>({
    {"", "run workloads/mlp.yaml", "Simulate a workload on a GC200"},
    {"", "run --help", "See a command's options and examples"},
    {"run", "workloads/attention.yaml --check", "Simulate, and check the values"},
    {"run", "workloads/mlp.yaml -m bow --set machine.tiles=736", "Try half of a Bow"},
    {"run", "workloads/mlp.yaml --out out/gc200", "Write a page, a trace and tables"},
    {"run", "workloads/mlp.yaml -m bow --out out/bow", "The same for another machine"},
    {"plan", "workloads/bert_layer.yaml --set params.seq=256", "Estimate a longer sequence"},
    {"ir", "workloads/bert.yaml", "See the function that twelve layers share"},
    {"ir", "workloads/mlp.yaml --after layout", "See every tensor and rearrangement"},
    {"convert", "workloads/bert_products.csv", "See what a layer list stands for"},
    {"machines", "", "List the built-in machines"},
    {"machines", "bow > mine.yaml", "Start a machine of your own"},
    {"sweep", "workloads/studies/plan_ranks.yaml --out out/ranks", "Run a study, or resume it"},
    {"compare", "out/gc200 out/bow", "Compare two runs that had --out"},
    {"validate", "", "Compare the simulator with published measurements"},
    {"validate", "workloads/studies/plan_ranks.yaml", "Judge a planner's choices"},
    {"validate", "workloads/studies/own_estimate.yaml", "Judge a cost model of your own"},
    {"search", "workloads/studies/mlp_search.yaml --out out/search --budget 40",
     "Find the quickest design"},
    {"search", "workloads/studies/mlp_search.yaml --out out/search --budget 80", "Search further"},
    {"calibrate", "workloads/studies/calibration.yaml --fit sync.cycles exchange.bytes_per_cycle",
     "Fit two keys, and print the machine"},
    {"calibrate", "workloads/studies/calibration.yaml --fit sync.cycles --folds 0 --out out/fit",
     "Write the files, and skip the test on points left out"},
});

}  // namespace

std::string examples_of(std::string_view command) {
  const std::string start = command.empty() ? "tilesim" : fmt::format("tilesim {}", command);
  std::string text = "Examples:\n";
  for (const Example& example : examples) {
    if (example.command == command) {
      text += fmt::format("  # {}\n  {}{}{}\n", example.purpose, start,
                          example.arguments.empty() ? "" : " ", example.arguments);
    }
  }
  return text +
         "\nRun them in the source, or where the workloads are installed, such as "
         "/usr/share/tilesim.";
}

}  // namespace tilesim::cli
