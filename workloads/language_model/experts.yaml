# A mixture of gated experts, as in Mixtral. Exchange is compiled, so tokens cannot be routed: every
# expert runs on every token, and those that the router did not choose get a share of 0.
params: {width: 1, hidden: 1, experts: 1, chosen_experts: 1, activation: silu, bias: none, shards: 1, weights: chip, dtype: half}
tensors:
  x: {}
  w_router: {shape: [$width, $experts], dtype: $dtype, weight: true}
  w_up: &matrix {shape: [$width, $(2 * experts * hidden)], dtype: $dtype, weight: true, location: $weights, replica_group: {stride: $shards}}
  w_down: {<<: *matrix, shape: [$(experts * hidden), $width]}
  hidden_score: {shape: [], dtype: $dtype, data: -30000, weight: true}
ops:
  - {name: scores, op: matmul, inputs: [x, w_router]}
  - {name: best, op: top_k, inputs: [scores], k: $chosen_experts}
  - {name: least, op: slice, inputs: [best], axis: 1, start: -1}
  - {name: is_passed_over, op: less, inputs: [scores, least]}
  - {name: masked, op: where, inputs: [is_passed_over, hidden_score, scores]}
  - {name: shares, op: softmax, inputs: [masked]}
  - {name: expert_shares, op: reshape, inputs: [shares], shape: [-1, $experts, 1]}
  - {name: up, op: matmul, inputs: [x, w_up]}
  - {name: gate, op: split, inputs: [up], axis: 1, at: $(experts * hidden)}
  - {name: active, op: $activation, inputs: [gate]}
  - {name: gated, op: mul, inputs: [active, gate.rest]}
  - {name: by_expert, op: reshape, inputs: [gated], shape: [-1, $experts, $hidden]}
  - {name: weighted, op: mul, inputs: [by_expert, expert_shares]}
  - {name: joined, op: reshape, inputs: [weighted], shape: [-1, $(experts * hidden)]}
  - {name: down, op: matmul, inputs: [joined, w_down]}
outputs: [down]
