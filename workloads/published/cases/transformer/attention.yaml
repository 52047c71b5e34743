# Attention over a batch of sequences, with one product for q, k and v. The scale is in q's weights.
# `shares` is the file that turns scores into shares.
params: {batch: 1, tokens: 128, width: 768, heads: 12, weights: half, shares: plain_shares}
tensors:
  x: {dtype: half}
  mask: {dtype: half, shape: [$batch, 1, 1, $tokens]}
  w_in: {shape: [$width, $(3 * width)], dtype: $weights, weight: true}
  b_in: {shape: [$(3 * width)], dtype: half, weight: true}
  w_out: {shape: [$width, $width], dtype: $weights, weight: true}
  b_out: {shape: [$width], dtype: half, weight: true}
ops:
  - {name: project, op: matmul, inputs: [x, w_in]}
  - {name: projected, op: add, inputs: [project, b_in]}
  - {name: unpacked, op: reshape, inputs: [projected], shape: [$batch, $tokens, $(3 * heads), $(width / heads)]}
  - {name: head_major, op: transpose, inputs: [unpacked], perm: [0, 2, 1, 3]}
  - {name: q, op: split, inputs: [head_major], axis: 1, at: $heads}
  - {name: k, op: split, inputs: [q.rest], axis: 1, at: $heads}
  - {name: scores, op: matmul, inputs: [q, k], transpose_b: true}
  - {name: shares, op: call, file: $shares.yaml, inputs: {scores: scores, mask: mask}}
  - {name: mix, op: matmul, inputs: [shares, k.rest]}
  - {name: token_major, op: transpose, inputs: [mix], perm: [0, 2, 1, 3]}
  - {name: packed, op: reshape, inputs: [token_major], shape: [-1, $width]}
  - {name: merge, op: matmul, inputs: [packed, w_out]}
  - {name: merged, op: add, inputs: [merge, b_out]}
outputs: [merged]
