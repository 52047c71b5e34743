#include <nlohmann/json.hpp>

#include "models/machine/keys.hpp"
#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Between them, these two use every part of a machine.
const char* const everything = R"(
machine: {tiles: 80, tile: {amp_macs: {fp8_half: 16}}}
tensors:
  f: {shape: [64, 64], location: host}
  h: {shape: [64, 64], dtype: half, location: remote}
  q: {shape: [64, 64], dtype: fp8}
ops:
  - {name: ff, op: matmul, inputs: [f, f], chip: 0}
  - {name: hf, op: matmul, inputs: [h, h]}
  - {name: hh, op: matmul, inputs: [hf, h], partials: half}
  - {name: qh, op: matmul, inputs: [q, q]}
  - {name: soft_f, op: softmax, inputs: [ff]}
  - {name: soft_h, op: softmax, inputs: [hh]}
  - {name: div_f, op: div, inputs: [soft_f, f]}
  - {name: div_h, op: div, inputs: [soft_h, qh]}
  - {name: sqrt_f, op: sqrt, inputs: [div_f]}
  - {name: sqrt_h, op: sqrt, inputs: [div_h]}
  - {name: tanh_f, op: tanh, inputs: [sqrt_f]}
  - {name: tanh_h, op: tanh, inputs: [sqrt_h]}
  - {name: log_f, op: reduce, fn: log_add, inputs: [ff], dims: [0], chip: 2}
  - {name: log_h, op: reduce, fn: log_add, inputs: [h], dims: [0]}
  - {name: sum, op: all_reduce, inputs: [tanh_f]}
  - {name: all, op: exchange, pattern: broadcast, bytes: 4 KiB}
outputs: {log_f: chip, log_h: chip, sum: host, tanh_h: remote}
run: {replicas: 3, steps: 2})";

const char* const load_beside_store = R"(
machine: {tiles: 80}
tensors: {x: {shape: [512, 512], location: remote}}
ops: [{name: y, op: relu, inputs: [x]}]
outputs: {y: remote}
run: {batch_serialization: {factor: 4}})";

/// Without the machine's own figures, and without the estimates.
std::string simulated_figures(const char* workload, const Strings& overrides) {
  try {
    const Job job = job_of(workload, overrides);
    nlohmann::json report = nlohmann::json::parse(json_report(run_job(job)));
    return nlohmann::json{report["cycles"], report["tile_cycles"], report["memory"]}.dump();
  } catch (const InputError& error) {
    REQUIRE(error.is_misfit());
    return "does not fit";
  }
}

Counts other_values(const MachineKey& key, Count usual) {
  if (!key.choices.empty()) {
    return Dice(0).permutation(std::ssize(key.choices));
  }
  return {std::min(4 * usual + 1, key.bounds.most), key.bounds.least};
}

}  // namespace

TEST_CASE("Every machine key changes a simulated figure", "[whole]") {
  const Job usual = job_of(everything);
  const auto figures_with = [](const Strings& overrides) {
    return simulated_figures(everything, overrides) +
           simulated_figures(load_beside_store, overrides);
  };
  const std::string expected = figures_with({});
  REQUIRE_THAT(expected, !Contains("does not fit"));
  for (const MachineKey& key : machine_keys()) {
    CAPTURE(key.path);
    CHECK(std::ranges::any_of(other_values(key, key.get(usual.machine)), [&](Count value) {
      Machine changed = usual.machine;
      key.set(changed, value);
      const std::string assignment = "machine." + std::string(key.path) + "=" + key.text(changed);
      return figures_with({assignment}) != expected;
    }));
  }
}

}  // namespace tilesim
