tensors:
  x: {shape: [16384, 8192], dtype: half}
ops:
  - {name: y, op: reduce, inputs: [x], dims: [0]}
