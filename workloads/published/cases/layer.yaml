# PopLibs's fully_connected_layer tool: the three passes, and the update.
params: {groups: 1, batch: 1, inputs: 1, outputs: 1, dtype: half}
tensors:
  x: {shape: [$groups, $batch, $inputs], dtype: $dtype}
  w: {shape: [$groups, $inputs, $outputs], dtype: $dtype}
  dy: {shape: [$groups, $batch, $outputs], dtype: $dtype}
ops:
  - {name: y, op: matmul, inputs: [x, w]}
  - {name: dx, op: matmul, inputs: [dy, w], transpose_b: true}
  - {name: dw, op: matmul, inputs: [x, dy], transpose_a: true}
  - {name: updated, op: add, inputs: [w, dw]}
