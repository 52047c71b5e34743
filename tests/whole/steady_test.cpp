// A what-if study must measure the machine, and not the planner's luck.
#include <fmt/core.h>

#include "sim/input/workload_files.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

std::string product_workload(Count m, Count k, Count n) {
  return fmt::format(R"(
tensors: {{a: {{shape: [{0}, {1}], dtype: half}}, b: {{shape: [{1}, {2}], dtype: half}}}}
ops: [{{name: y, op: matmul, inputs: [a, b]}}])",
                     m, k, n);
}

Count bert_layer_cycles(const std::string& change) {
  const std::array changes{Override::parse(change)};
  return run_job(load_file(project_file("workloads/bert_layer.yaml"), {}, changes))
      .simulation->profile.cycles.count();
}

void check_never_slower(const std::string& key, const Counts& rising) {
  Count best = INT64_MAX / 1000;
  for (const Count value : rising) {
    CAPTURE(key, value);
    const Count cycles = bert_layer_cycles(fmt::format("{}={}", key, value));
    CHECK(cycles * 100 <= best * 104);
    best = std::min(best, cycles);
  }
}

}  // namespace

TEST_CASE("A product's first plan is within 6% of its runners-up", "[whole]") {
  const auto [m, k, n] =
      GENERATE(table<Count, Count, Count>({{2, 11008, 4096}, {128, 3072, 768}, {77, 768, 2304}}));
  Counts cycles;
  for (Count rank = 0; rank < 4; ++rank) {
    cycles.push_back(timed_run(product_workload(m, k, n), {fmt::format("ops.y.plan_rank={}", rank)})
                         .profile.cycles.count());
  }
  CHECK(cycles.front() * 100 <= std::ranges::min(cycles) * 106);
}

TEST_CASE("A stronger machine is never over 4% slower on a BERT layer", "[whole]") {
  check_never_slower("machine.tiles", {1024, 1152, 1280, 1408, 1472, 1536});
  check_never_slower("machine.tile.amp_units", {16, 32, 64, 128});
}

TEST_CASE("An odd number of tokens costs little more than a round one", "[whole]") {
  CHECK(bert_layer_cycles("params.seq=127") * 100 <= bert_layer_cycles("params.seq=128") * 110);
}

TEST_CASE("Costly work on a few tiles is spread first, and cheap work is not", "[whole]") {
  const auto rearranging = [](const std::string& op) {
    const Result result = checked_run(fmt::format(R"(
machine: {{tiles: 64}}
tensors: {{x: {{shape: [64, 256], dtype: half, mapping: {{tile: 0}}}}}}
ops: [{{name: y, op: {}, inputs: [x]}}])",
                                                  op));
    return result.simulation->ops.front().cycles.of("rearrange").count();
  };
  CHECK(rearranging("erf") > 0);
  CHECK(rearranging("softmax") > 0);
  CHECK(rearranging("cast, dtype: half") == 0);
}

}  // namespace tilesim
