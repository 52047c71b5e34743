# One decoding step of a transformer block, on four replicas that each serve their own sequences.
# The weights live in remote memory. Each replica loads a quarter, and the links bring it the rest.
params: {batch: 8, width: 1024, heads: 16, context: 256, hidden: $(4 * width), sharded: true}
tensors:
  token: {shape: [$batch, $width], dtype: half, location: host}
  keys: &cache {shape: [$batch, $heads, $context, $(width / heads)], dtype: half}
  values: *cache
  w_query: &weight {shape: [$width, $width], dtype: half, weight: true, location: remote, sharded: $sharded}
  w_out: *weight
  w_up: {<<: *weight, shape: [$width, $hidden]}
  w_down: {<<: *weight, shape: [$hidden, $width]}
ops:
  - {name: norm1, op: layer_norm, inputs: [token]}
  - {name: query, op: matmul, inputs: [norm1, w_query]}
  - {name: by_head, op: reshape, inputs: [query], shape: [$batch, $heads, 1, -1]}
  - {name: scores, op: matmul, inputs: [by_head, keys], transpose_b: true}
  - {name: softmax, op: softmax, inputs: [scores]}
  - {name: mixed, op: matmul, inputs: [softmax, values]}
  - {name: joined, op: reshape, inputs: [mixed], shape: [$batch, $width]}
  - {name: out, op: matmul, inputs: [joined, w_out]}
  - {name: sum1, op: add, inputs: [out, token]}
  - {name: norm2, op: layer_norm, inputs: [sum1]}
  - {name: up, op: matmul, inputs: [norm2, w_up]}
  - {name: gelu, op: gelu, inputs: [up]}
  - {name: down, op: matmul, inputs: [gelu, w_down]}
  - {name: next, op: add, inputs: [down, sum1]}
outputs: {next: host}
run: {replicas: 4, steps: 100}
