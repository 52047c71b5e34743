# One replica's share of a decoder layer. The first products of attention and of the feed-forward block
# are split by columns, whole heads together. The last are split by rows, and so end in an all-reduce.
params:
  batch: 1
  tokens: 1
  length: 1
  shards: 1
  method: auto
  weights: chip
  cache: chip
  dtype: half
  width: 1
  kv_heads: 1
  heads_per_kv: 1
  head_size: 2
  hidden: 1
  experts: 1
  chosen_experts: 1
  epsilon: 1e-5
  activation: silu
  rotation: rotation
  norm: rms_norm
  head_norm: none
  qkv_bias: none
  out_bias: none
  hidden_bias: none
  feed_forward: gated
  heads: $(kv_heads * heads_per_kv)
  qkv_width: $((heads + 2 * kv_heads) * head_size)

tensors:
  x: {}           # [batch * tokens, width]
  places: {}      # [tokens]: the new tokens' positions
  is_future: {}   # [tokens, length]
  turns: {}
  w_qkv: &matrix {shape: [$width, $qkv_width], dtype: $dtype, weight: true, location: $weights, replica_group: {stride: $shards}}
  w_out: {<<: *matrix, shape: [$(heads * head_size), $width]}
  keys: &cache {shape: [$batch, $kv_heads, $length, $head_size], dtype: $dtype, data: 0, location: $cache, per_request: true}
  values: *cache
  scale: {shape: [], dtype: $dtype, data: $(1 / sqrt(head_size)), weight: true}
  hidden_score: {shape: [], dtype: $dtype, data: -30000, weight: true}

updates: {keys: all_keys, values: all_values}

ops:
  - {name: norm1, op: call, file: $norm.yaml, inputs: {x: x}, params: &row {width: $width, dtype: $dtype, epsilon: $epsilon}}
  - {name: qkv, op: matmul, inputs: [norm1, w_qkv]}
  - {name: qkv_bias, op: call, file: $qkv_bias.yaml, inputs: {x: qkv}, params: {width: $qkv_width, dtype: $dtype, shards: $shards}}
  - {name: by_token, op: reshape, inputs: [qkv_bias], shape: [$batch, $tokens, -1, $head_size]}
  - {name: by_head, op: transpose, inputs: [by_token], perm: [0, 2, 1, 3]}
  - {name: q, op: slice, inputs: [by_head], axis: 1, stop: $heads}
  - {name: k, op: slice, inputs: [by_head], axis: 1, start: $heads, stop: $(heads + kv_heads)}
  - {name: v, op: slice, inputs: [by_head], axis: 1, start: $(heads + kv_heads)}
  - {name: q_norm, op: call, file: $head_norm.yaml, inputs: {x: q}, params: &head {<<: *row, width: $head_size}}
  - {name: k_norm, op: call, file: $head_norm.yaml, inputs: {x: k}, params: *head}
  - {name: qk, op: concat, inputs: [q_norm, k_norm], axis: 1}
  - {name: rotated, op: call, file: $rotation.yaml, inputs: {x: qk, turns: turns}, params: {head_size: $head_size}}
  - {name: queries, op: split, inputs: [rotated], axis: 1, at: $heads}
  - {name: all_keys, op: scatter, inputs: [keys, places, queries.rest], axis: 2}
  - {name: all_values, op: scatter, inputs: [values, places, v], axis: 2}

  # The queries that share keys form one product. It covers the whole cache, under a mask.
  - {name: scaled, op: mul, inputs: [queries, scale]}
  - {name: grouped, op: reshape, inputs: [scaled], shape: [$batch, $kv_heads, -1, $head_size]}
  - {name: scores, op: matmul, inputs: [grouped, all_keys], transpose_b: true}
  - {name: head_scores, op: reshape, inputs: [scores], shape: [-1, $tokens, $length]}
  - {name: masked, op: where, inputs: [is_future, hidden_score, head_scores]}
  - {name: shares, op: softmax, inputs: [masked]}
  - {name: grouped_shares, op: reshape, inputs: [shares], shape: [$batch, $kv_heads, -1, $length]}
  - {name: context, op: matmul, inputs: [grouped_shares, all_values]}
  - {name: head_context, op: reshape, inputs: [context], shape: [$batch, $heads, $tokens, $head_size]}
  - {name: token_context, op: transpose, inputs: [head_context], perm: [0, 2, 1, 3]}
  - {name: joined, op: reshape, inputs: [token_context], shape: [$(batch * tokens), -1]}
  - {name: out, op: matmul, inputs: [joined, w_out]}
  - {name: out_sum, op: all_reduce, inputs: [out], replica_group: {size: $shards}, method: $method}
  - {name: out_bias, op: call, file: $out_bias.yaml, inputs: {x: out_sum}, params: *row}
  - {name: attended, op: add, inputs: [x, out_bias]}

  - {name: norm2, op: call, file: $norm.yaml, inputs: {x: attended}, params: *row}
  - name: ff
    op: call
    file: $feed_forward.yaml
    inputs: {x: norm2}
    params: {width: $width, hidden: $hidden, experts: $experts, chosen_experts: $chosen_experts, activation: $activation,
             bias: $hidden_bias, shards: $shards, weights: $weights, dtype: $dtype}
  - {name: ff_sum, op: all_reduce, inputs: [ff], replica_group: {size: $shards}, method: $method}
  - {name: ff_bias, op: call, file: $hidden_bias.yaml, inputs: {x: ff_sum}, params: *row}
  - {name: y, op: add, inputs: [attended, ff_bias]}

outputs: [y]
