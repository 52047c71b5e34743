#include <fmt/format.h>

#include "models/compiler/ops/sparse_pass.hpp"
#include "sim/input/formats/npy.hpp"
#include "tests/support/gradients.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* lone_sparse_layer = R"(
machine: {tiles: 8}
tensors:
  x: {shape: [4, 8], weight: true}
  dy: {shape: [4, 8], weight: true}
ops:
  - {name: y, op: sparse_fc, inputs: [x], weights: {shape: [8, 8], density: 0.5}}
train: {loss: y})";

/// A layer between a trained product and a loss. Its twin multiplies dense weights by a mask.
class SparseAndTwin {
 public:
  static constexpr Count side = 16;

  SparseAndTwin() {
    Array weights({{side, side}});
    Array mask({{side, side}});
    for (Count i = 0; i < weights.size(); ++i) {
      // Whole blocks of 4, with the first row of blocks full, so that buckets spill.
      const bool is_kept = i < 4 * side || i / side / 4 == i % side / 4;
      mask.set(i, is_kept ? 1 : 0);
      weights.set(i, is_kept ? static_cast<double>(i % 7) / 8 - 0.3 : 0);
    }
    m_weights = m_scratch.write("w.npy", to_npy(weights));
    m_mask = m_scratch.write("mask.npy", to_npy(mask));
  }

  std::string sparse() const {
    return workload(
        "",
        fmt::format("{{name: y, op: sparse_fc, inputs: [h], weights: {{file: {}}}}}", m_weights));
  }
  std::string twin() const {
    return workload(
        fmt::format("y.weights: {{data: {}, weight: true}}, mask: {{data: {}}}", m_weights, m_mask),
        "{name: kept, op: mul, inputs: [y.weights, mask]}\n"
        "  - {name: y, op: matmul, inputs: [h, kept], transpose_b: true}");
  }

 private:
  static std::string workload(const std::string& tensors, const std::string& layer) {
    return fmt::format(R"(
machine: {{tiles: 8}}
run: {{steps: 2}}
tensors: {{x: {{shape: [8, 6], location: host}}, w: {{shape: [6, 16], weight: true}}, {}}}
ops:
  - {{name: h, op: matmul, inputs: [x, w]}}
  - {}
  - {{name: loss, op: mul, inputs: [y, y]}}
train: {{loss: loss, learning_rate: 0.1, weight_decay: 0.1, epsilon: 0.001}})",
                       tensors, layer);
  }

  Scratch m_scratch;
  std::string m_weights;
  std::string m_mask;
};

std::map<std::string, Numbers> dumps_of_sparse_run(const std::string& yaml, const Strings& keys) {
  std::map<std::string, Numbers> dumps;
  for (const auto& [name, values] : checked_run(yaml, keys).outputs) {
    dumps[name] = numbers_of(values);
  }
  return dumps;
}

const SparsePassAttributes& planned_attributes(const Job& job) {
  return as_sparse_pass(*job.workload.graph.ops.front().operation)->attributes();
}

}  // namespace

TEST_CASE("A sparse layer's gradients agree with finite differences", "[gradients][sparse]") {
  const Strings keys = GENERATE(
      Strings{}, Strings{"ops.y.block=4"}, Strings{"ops.y.use_dense=true"},
      Strings{"ops.y.groups=2", "ops.y.weights.shape=[8, 4]"},
      Strings{"ops.y.inputs=[x, dy]", "ops.y.passes=[grad_input]", "train.loss=y.grad_input"});
  CAPTURE(keys);
  const Job job = job_of(lone_sparse_layer, keys);
  // The second and third own weights are meta-info.
  check_gradients(job.workload.graph.ops.front().operation, 1, {.frozen = {2, 3}});
}

TEST_CASE_METHOD(SparseAndTwin, "A sparse layer learns what its masked dense twin does",
                 "[gradients][sparse]") {
  const auto [common, own] = GENERATE(table<Strings, Strings>(
      {{{"train.optimizer=sgd"}, {"ops.y.shared_buckets=false"}},
       {{"train.optimizer=lamb"}, {"ops.y.partition=[2, 2, 2]", "ops.y.bucket_oversize=0.5"}},
       {{"train.optimizer=lamb"}, {"ops.y.use_dense=true"}},
       {{"train.optimizer=momentum", "train.accumulation=2"}, {"ops.y.block=4"}},
       {{"train.optimizer=adamw", "run.replicas=2"},
        {"train.state={location: remote, sharded: true}"}},
       {{"train.accumulation=3"},
        {"ops.h.stage=0", "ops.y.stage=0", "ops.loss.stage=1", "train.recompute=stages"}},
       {{}, {"run.batch_serialization.factor=2"}}}));
  CAPTURE(common, own);
  Strings keys = common;
  keys.insert(keys.end(), own.begin(), own.end());
  const auto got = dumps_of_sparse_run(sparse(), keys);
  const auto expected = dumps_of_sparse_run(twin(), common);
  for (const char* name : {"w", "y.weights"}) {
    CHECK_THAT(got.at(name), Catch::Matchers::Approx(expected.at(name)).margin(1e-4));
  }
}

TEST_CASE("A sparse layer is planned for the passes that training adds", "[gradients][sparse]") {
  const auto planned = [](const Strings& keys) {
    return planned_attributes(job_of(lone_sparse_layer, keys)).common.options.planned.listed;
  };
  CHECK(planned({}) == std::array{true, true, true});
  CHECK(planned({"ops.y.frozen=true"}) == std::array{true, true, false});
  CHECK(planned({"ops.y.plan_passes=[forward]"}) == std::array{true, false, false});
}

TEST_CASE("A frozen sparse layer passes gradients on, and is not dumped", "[gradients][sparse]") {
  const auto dumps = dumps_of_sparse_run(lone_sparse_layer, {"ops.y.frozen=true"});
  CHECK(dumps.contains("x"));
  CHECK_FALSE(dumps.contains("y.weights"));
}

TEST_CASE("A gradient through a static layer is refused", "[gradients][sparse]") {
  CHECK_THROWS_WITH(job_of(lone_sparse_layer, {"ops.y.static=true"}),
                    Contains("ops.y: a static sparse_fc has no gradient"));
}

}  // namespace tilesim
