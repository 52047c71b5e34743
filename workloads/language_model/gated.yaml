# A gated feed-forward block, as in Llama. One product gives both the gate and what it lets through.
params: {width: 1, hidden: 1, experts: 1, chosen_experts: 1, activation: silu, bias: none, shards: 1, weights: chip, dtype: half}
tensors:
  x: {}
  w_up: &matrix {shape: [$width, $(2 * hidden)], dtype: $dtype, weight: true, location: $weights, replica_group: {stride: $shards}}
  w_down: {<<: *matrix, shape: [$hidden, $width]}
ops:
  - {name: up, op: matmul, inputs: [x, w_up]}
  - {name: up_bias, op: call, file: $bias.yaml, inputs: {x: up}, params: {width: $(2 * hidden), dtype: $dtype, shards: $shards}}
  - {name: gate, op: split, inputs: [up_bias], axis: 1, at: $hidden}
  - {name: active, op: $activation, inputs: [gate]}
  - {name: gated, op: mul, inputs: [active, gate.rest]}
  - {name: down, op: matmul, inputs: [gated, w_down]}
