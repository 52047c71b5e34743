#pragma once

#include <fmt/core.h>

#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {

/// A workload that trains: two calls, `a` and `b`, each of two dense layers, on eight tiles. Each
/// weight takes 64 KiB, and each activation 32 KiB.
struct DenseStack {
  static constexpr Count layers = 4;
  static constexpr Count weight_bytes = Count{128} * 128 * 4;
  static constexpr Count activation_bytes = Count{64} * 128 * 4;
  static constexpr Count product_flops = Count{2} * 64 * 128 * 128;
  static constexpr Count accumulation = 8;

  Scratch scratch;
  std::string layer = scratch.write("layer.yaml", R"(
tensors: {x: {}, w: {shape: [128, 128], weight: true}}
ops:
  - {name: h, op: matmul, inputs: [x, w]}
  - {name: y, op: gelu, inputs: [h]})");
  std::string stack = fmt::format(R"(
machine: {{tiles: 8}}
tensors:
  x: {{shape: [64, 128], location: host}}
  labels: {{shape: [64], dtype: int, location: host}}
ops:
  - {{name: a, op: call, file: "{0}", inputs: {{x: x}}, repeat: 2}}
  - {{name: b, op: call, file: "{0}", inputs: {{x: a}}, repeat: 2}}
  - {{name: loss, op: cross_entropy, inputs: [b, labels]}}
train: {{loss: loss, optimizer: adamw, accumulation: 8}})",
                                  layer);

  Result stack_run(const Strings& overrides = {}) const {
    return run_job(job_of(stack, overrides));
  }
  Result stack_plan(const Strings& overrides = {}) const {
    return plan_quickest(job_of(stack, overrides));
  }

  /// Ways to divide the step, which between them use every kind of op that training adds.
  static std::vector<Strings> divisions() {
    return {{},
            {"train.accumulation=1", "train.optimizer=sgd"},
            {"train.recompute=calls", "run.batch_serialization.factor=2"},
            {"run.replicas=2", "train.state.sharded=true", "train.state.location=remote"},
            {"ops.b.stage=1", "train.optimizer=lamb"},
            {"ops.b.stage=1", "train.pipeline=interleaved", "train.recompute=stages"},
            {"ops.b.stage=1", "machine.tiles=40", "run.io_tiles=32", "run.host_overlap=loops"}};
  }
};

}  // namespace tilesim
