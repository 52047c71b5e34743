# A feed-forward block without a gate, as in GPT-2.
params: {width: 1, hidden: 1, experts: 1, chosen_experts: 1, activation: silu, bias: none, shards: 1, weights: chip, dtype: half}
tensors:
  x: {}
  w_up: &matrix {shape: [$width, $hidden], dtype: $dtype, weight: true, location: $weights, replica_group: {stride: $shards}}
  w_down: {<<: *matrix, shape: [$hidden, $width]}
ops:
  - {name: up, op: matmul, inputs: [x, w_up]}
  - {name: up_bias, op: call, file: $bias.yaml, inputs: {x: up}, params: {width: $hidden, dtype: $dtype, shards: $shards}}
  - {name: active, op: $activation, inputs: [up_bias]}
  - {name: down, op: matmul, inputs: [active, w_down]}
