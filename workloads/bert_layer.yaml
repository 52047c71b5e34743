# One layer of a BERT encoder: attention, then a feed-forward block, each added to its input.
params: {seq: 128, width: 768, heads: 12, hidden: $(4 * width), dtype: half}
tensors:
  x: {shape: [$seq, $width], dtype: $dtype}
  w_up: {shape: [$width, $hidden], dtype: $dtype, weight: true}
  b_up: {shape: [$hidden], dtype: $dtype, weight: true}
  w_down: {shape: [$hidden, $width], dtype: $dtype, weight: true}
  b_down: &per_feature {shape: [$width], dtype: $dtype, weight: true}
  scale1: {<<: *per_feature, data: 1}
  shift1: *per_feature
  scale2: {<<: *per_feature, data: 1}
  shift2: *per_feature
ops:
  - name: att
    op: call
    file: attention.yaml
    inputs: {x: x}
    params: {seq: $seq, width: $width, heads: $heads, dtype: $dtype}
  - {name: sum1, op: add, inputs: [att, x]}
  - {name: norm1, op: layer_norm, inputs: [sum1, scale1, shift1], epsilon: 1e-12}
  - {name: up, op: matmul, inputs: [norm1, w_up]}
  - {name: up_bias, op: add, inputs: [up, b_up]}
  - {name: gelu, op: gelu, inputs: [up_bias]}
  - {name: down, op: matmul, inputs: [gelu, w_down]}
  - {name: down_bias, op: add, inputs: [down, b_down]}
  - {name: sum2, op: add, inputs: [down_bias, norm1]}
  - {name: norm2, op: layer_norm, inputs: [sum2, scale2, shift2], epsilon: 1e-12}
outputs: [norm2]
