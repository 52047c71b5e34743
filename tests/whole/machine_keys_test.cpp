#include <nlohmann/json.hpp>

#include "sim/input/machine/keys.hpp"
#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Between them, these use every part of a machine.
const char* const everything = R"(
machine: {tiles: 80, tile: {amp_macs: {fp8_half: 16}}, link: {domain_chips: 6}}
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

/// Single words and long messages across a card and back, and words on a route that turns.
const char* const on_a_ladder = R"(
machine: {tiles: 80, chips: 4, link: {packet_time: 4 ns, turning_packet_time: 8 ns, return_packet_time: 8 ns}}
ops:
  - {name: across, op: exchange, pattern: mirror, chips: [0, 3], bytes: 4}
  - {name: long, op: exchange, pattern: mirror, chips: [0, 3], bytes: 1 KiB}
  - {name: turning, op: exchange, pattern: mirror, chips: [0, 2], bytes: 4})";

/// Four chips that load through one gateway.
const char* const shared_gateway = R"(
machine: {tiles: 80}
tensors: {h: {shape: [512, 512], location: host}, r: {shape: [512, 512], location: remote}}
ops: [{name: y, op: add, inputs: [h, r]}]
run: {replicas: 4})";

/// A product whose plan depends on the memory, and a reduction whose launches are priced one by
/// one.
const char* const large_product = R"(
machine: {tiles: 16}
tensors: {a: {shape: [2048, 2048]}}
ops:
  - {name: p, op: matmul, inputs: [a, a]}
  - {name: r, op: reduce, inputs: [p], dims: [0], cost_model: corrected})";

/// Without the machine's own figures, and without the estimates.
std::string simulated_figures(const char* workload, const Strings& overrides) {
  try {
    const Job job = job_of(workload, overrides);
    nlohmann::json report = nlohmann::json::parse(json_report(run_job(job)));
    return nlohmann::json{report["cycles"], report["tile_cycles"], report["memory"]}.dump();
  } catch (const InputError& error) {
    REQUIRE(error.is_capacity_error());
    return "does not fit";
  }
}

std::string estimated_figures(const Strings& overrides) {
  try {
    std::string figures;
    for (const char* workload :
         {everything, large_product, on_a_ladder, shared_gateway, load_beside_store}) {
      const Result plan = plan_job(job_of(workload, overrides));
      figures += nlohmann::json::parse(json_report(plan))["estimate"].dump();
    }
    return figures;
  } catch (const InputError& error) {
    REQUIRE(error.is_capacity_error());
    return "does not fit";
  }
}

bool is_of_energy_or_area(const MachineKey& key) {
  return key.path.starts_with("energy.") || key.path.starts_with("area.");
}

std::string energy_figures(const Strings& overrides) {
  Strings attached = overrides;
  attached.insert(attached.end(), {"machine.remote.attached=true", "machine.tile.memory=1 MiB"});
  std::string figures;
  for (const Job& job : {job_of(everything, overrides), job_of(load_beside_store, attached)}) {
    nlohmann::json report = nlohmann::json::parse(json_report(run_job(job)));
    figures += nlohmann::json{report["energy"], report["area"], report["notes"]}.dump();
  }
  return figures;
}

std::string assignment(const MachineKey& key, Machine machine, Count value) {
  key.set(machine, value);
  return "machine." + std::string(key.path) + "=" + key.text(machine);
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
           simulated_figures(load_beside_store, overrides) +
           simulated_figures(on_a_ladder, overrides);
  };
  const std::string expected = figures_with({});
  REQUIRE_THAT(expected, !Contains("does not fit"));
  const std::string expected_energy = energy_figures({});
  for (const MachineKey& key : machine_keys()) {
    CAPTURE(key.path);
    CHECK(std::ranges::any_of(other_values(key, key.get(usual.machine)), [&](Count value) {
      const Strings change{assignment(key, usual.machine, value)};
      return is_of_energy_or_area(key) ? energy_figures(change) != expected_energy
                                       : figures_with(change) != expected;
    }));
  }
}

TEST_CASE("Every machine key changes an estimate, but for those that no formula has", "[whole]") {
  // docs/cost_models.md says what an estimate leaves out: code, and a gateway's packets.
  const Strings left_out{"overhead.", "gateway.packet_"};
  const Job usual = job_of(everything);
  const std::string expected = estimated_figures({});
  for (const MachineKey& key : machine_keys()) {
    if (is_of_energy_or_area(key)) {
      continue;
    }
    CAPTURE(key.path);
    const bool is_left_out = std::ranges::any_of(
        left_out, [&](const std::string& start) { return key.path.starts_with(start); });
    CHECK(is_left_out !=
          std::ranges::any_of(other_values(key, key.get(usual.machine)), [&](Count value) {
            return estimated_figures({assignment(key, usual.machine, value)}) != expected;
          }));
  }
}

TEST_CASE("A slower tile that lengthens an op's kernels lengthens its estimate", "[whole]") {
  const std::string op = GENERATE(
      "op: matmul, inputs: [h, h]", "op: matmul, inputs: [f, f]",
      "op: conv, inputs: [image, filters]", "op: max_pool, inputs: [image], kernel: 3",
      "op: add, inputs: [h, h]", "op: pow, inputs: [f, f]", "op: erf, inputs: [h]",
      "op: softmax, inputs: [h]", "op: batch_norm, inputs: [image]", "op: layer_norm, inputs: [f]",
      "op: all_reduce, inputs: [f]", "op: all_gather, inputs: [h]",
      "op: reduce_scatter, inputs: [f]", "op: reduce, inputs: [h], dims: [0]",
      "op: reduce, inputs: [f], dims: [1], fn: max, cost_model: corrected",
      "op: reduce, inputs: [f], dims: [0], fn: log_add",
      "op: sparse_fc, inputs: [h], weights: {shape: [256, 256], density: 0.1}",
      "op: sparse_fc, inputs: [h], weights: {shape: [256, 256], density: 0.1}, static: true",
      "op: sparse_fc, inputs: [h], weights: {shape: [256, 256], density: 0.1}, block: 8, "
      "cost_model: corrected");
  const std::string workload = R"(
machine: {tiles: 16}
run: {replicas: 2}
tensors:
  f: {shape: [256, 256]}
  h: {shape: [256, 256], dtype: half}
  image: {shape: [1, 32, 28, 28], dtype: half}
  filters: {shape: [32, 32, 3, 3], dtype: half}
ops: [{name: y, )" + op + "}]";
  const auto in_kernels = [](const Result& result) {
    return result.simulation->ops.front().cycles.of(Activity::Kernels);
  };
  const Result usual = run_job(job_of(workload));
  for (const std::string change :
       {"pipeline_depth=12", "workers=1", "launch_cycles=500", "local_sync_cycles=500",
        "load_bytes=1", "store_bytes=1", "vector_bytes=1", "amp_units=4",
        "exp_cycles={float: 20, half: 20}", "log_cycles={float: 20, half: 20}",
        "divide_cycles={float: 20, half: 20}"}) {
    CAPTURE(op, change);
    const Result slower = run_job(job_of(workload, {"machine.tile." + change}));
    if (in_kernels(slower) * 10 > in_kernels(usual) * 11) {
      CHECK(slower.estimated_cycles() > usual.estimated_cycles());
    }
  }
}

TEST_CASE("Workers issue no more often than the pipeline's depth allows", "[whole]") {
  // One tile adds 2,400 floats, at two worker cycles a pair, after 29 to enter the loop.
  const auto cycles_with = [](const std::string& tile) {
    const std::string workload =
        "tensors: {a: {shape: [2400], weight: true}}\nops: [{name: y, op: add, inputs: [a, a]}]";
    const Simulation run = timed_run(workload, {"machine.tiles=1", "machine.tile=" + tile});
    return run.profile.cycles.count() - (7 + 5 + 6);
  };
  CHECK(cycles_with("{workers: 6}") == (29 + 400) * 6);
  CHECK(cycles_with("{workers: 12}") == (29 + 200) * 12);
  CHECK(cycles_with("{workers: 1}") == (29 + 2400) * 6);
  CHECK(cycles_with("{workers: 1, pipeline_depth: 1}") == 29 + 2400);
}

}  // namespace tilesim
