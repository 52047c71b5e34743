# Multi-head self-attention over one sequence. The defaults are those of BERT-base.
params: {seq: 128, width: 768, heads: 12, dtype: half}
tensors:
  x: {shape: [$seq, $width], dtype: $dtype}
  w_qkv: {shape: [$width, $(3 * width)], dtype: $dtype, weight: true}
  b_qkv: {shape: [$(3 * width)], dtype: $dtype, weight: true}
  w_out: {shape: [$width, $width], dtype: $dtype, weight: true}
  b_out: {shape: [$width], dtype: $dtype, weight: true}
  temper: {shape: [], dtype: $dtype, data: $(sqrt(heads / width)), weight: true, frozen: true}
ops:
  - {name: qkv, op: matmul, inputs: [x, w_qkv]}
  - {name: qkv_bias, op: add, inputs: [qkv, b_qkv]}
  - {name: split, op: reshape, inputs: [qkv_bias], shape: [$seq, $(3 * heads), -1]}
  - {name: by_head, op: transpose, inputs: [split], perm: [1, 0, 2]}
  - {name: q, op: slice, inputs: [by_head], stop: $heads}
  - {name: k, op: slice, inputs: [by_head], start: $heads, stop: $(2 * heads)}
  - {name: v, op: slice, inputs: [by_head], start: $(2 * heads)}
  - {name: scores, op: matmul, inputs: [q, k], transpose_b: true}
  - {name: tempered, op: mul, inputs: [scores, temper]}
  - {name: shares, op: softmax, inputs: [tempered]}
  - {name: context, op: matmul, inputs: [shares, v]}
  - {name: by_token, op: transpose, inputs: [context], perm: [1, 0, 2]}
  - {name: joined, op: reshape, inputs: [by_token], shape: [$seq, $width]}
  - {name: out, op: matmul, inputs: [joined, w_out]}
  - {name: y, op: add, inputs: [out, b_out]}
outputs: [y]
