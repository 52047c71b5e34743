tensors:
  x: {shape: [6, 8], dtype: half, mapping: {tiles: 2}}
  w: {shape: [8, 8], dtype: half, weight: true}
ops:
  - {name: a, op: matmul, inputs: [x, w], transpose_b: true, partials: half, plan_rank: 1}
  - {name: b, op: softmax, inputs: [a], axis: 0}
  - {name: c, op: gather, inputs: [b], axis: 1, indices: [3, 0, -1]}
  - {name: d, op: concat, inputs: [c, x], axis: 1}
  - {name: y, op: reduce, inputs: [d], dims: [0], fn: square_add, scale: 2, dtype: float}
