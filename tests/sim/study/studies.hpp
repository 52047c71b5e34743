#pragma once

#include <nlohmann/json.hpp>

#include "sim/input/formats/csv.hpp"
#include "tests/support/command.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {

/// A folder with a small product in it, for studies of that.
struct WithProduct {
  static constexpr const char* product = R"(params: {n: 32}
machine: {tiles: 8}
tensors: {a: {shape: [$n, 128]}, b: {shape: [128, 64]}}
ops: [{name: y, op: matmul, inputs: [a, b]}]
)";

  Scratch scratch;
  std::string workload = scratch.write("w.yaml", product);
  std::string out = scratch.path("out");

  /// Its first line names the workload.
  std::string study(const std::string& text) const {
    return scratch.write("s.yaml", "workload: w.yaml\n" + text);
  }

  Reply sweep(const std::string& text, const Strings& options = {}) const {
    Strings words{"sweep", study(text), "--out", out};
    words.insert(words.end(), options.begin(), options.end());
    return command(words);
  }

  Strings column(const std::string& name) const {
    std::vector<CsvRow> rows = read_csv(out + "/results.csv", {}, [](auto&) { return true; }).rows;
    const Strings header = rows.front().cells;
    Strings cells;
    for (CsvRow& row : std::span(rows).subspan(1)) {
      row.cells.resize(header.size());
      cells.push_back(row.cells.at(std::ranges::find(header, name) - header.begin()));
    }
    return cells;
  }

  static Count cycles_of(const Strings& overrides) {
    return timed_run(product, overrides).profile.cycles.count();
  }
};

}  // namespace tilesim
