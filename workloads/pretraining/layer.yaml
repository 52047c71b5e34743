# One layer of a transformer in training, over a batch of sequences. Dropout follows each branch.
# The scale of the attention's scores is in the weights of its queries.
params: {batch: 8, tokens: 128, width: 1024, heads: 16, dropout: 0.1}
tensors:
  x: {shape: [$(batch * tokens), $width], dtype: half}
  mask: {shape: [$tokens], dtype: half, data: 0, weight: true, frozen: true}
  w_qkv: {shape: [$width, $(3 * width)], dtype: half, weight: true}
  b_qkv: {shape: [$(3 * width)], dtype: half, weight: true}
  w_out: {shape: [$width, $width], dtype: half, weight: true}
  b_out: &per_feature {shape: [$width], dtype: half, weight: true}
  w_up: {shape: [$width, $(4 * width)], dtype: half, weight: true}
  b_up: {shape: [$(4 * width)], dtype: half, weight: true}
  w_down: {shape: [$(4 * width), $width], dtype: half, weight: true}
  b_down: *per_feature
  scale1: {<<: *per_feature, data: 1}
  shift1: *per_feature
  scale2: {<<: *per_feature, data: 1}
  shift2: *per_feature
ops:
  - {name: qkv, op: matmul, inputs: [x, w_qkv]}
  - {name: qkv_bias, op: add, inputs: [qkv, b_qkv]}
  - {name: split, op: reshape, inputs: [qkv_bias], shape: [$batch, $tokens, $(3 * heads), -1]}
  - {name: by_head, op: transpose, inputs: [split], perm: [0, 2, 1, 3]}
  - {name: q, op: slice, inputs: [by_head], axis: 1, stop: $heads}
  - {name: k, op: slice, inputs: [by_head], axis: 1, start: $heads, stop: $(2 * heads)}
  - {name: v, op: slice, inputs: [by_head], axis: 1, start: $(2 * heads)}
  - {name: scores, op: matmul, inputs: [q, k], transpose_b: true}
  - {name: masked, op: add, inputs: [scores, mask]}
  - {name: shares, op: softmax, inputs: [masked]}
  - {name: context, op: matmul, inputs: [shares, v]}
  - {name: by_token, op: transpose, inputs: [context], perm: [0, 2, 1, 3]}
  - {name: joined, op: reshape, inputs: [by_token], shape: [-1, $width]}
  - {name: out, op: matmul, inputs: [joined, w_out]}
  - {name: out_bias, op: add, inputs: [out, b_out]}
  - {name: drop1, op: dropout, inputs: [out_bias], rate: $dropout}
  - {name: sum1, op: add, inputs: [drop1, x]}
  - {name: norm1, op: layer_norm, inputs: [sum1, scale1, shift1]}

  - {name: up, op: matmul, inputs: [norm1, w_up]}
  - {name: up_bias, op: add, inputs: [up, b_up]}
  - {name: gelu, op: gelu, inputs: [up_bias]}
  - {name: down, op: matmul, inputs: [gelu, w_down]}
  - {name: down_bias, op: add, inputs: [down, b_down]}
  - {name: drop2, op: dropout, inputs: [down_bias], rate: $dropout}
  - {name: sum2, op: add, inputs: [drop2, norm1]}
  - {name: norm2, op: layer_norm, inputs: [sum2, scale2, shift2]}
outputs: [norm2]
