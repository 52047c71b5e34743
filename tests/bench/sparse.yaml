tensors:
  x: {shape: [512, 4096]}
ops:
  - {name: y, op: sparse_fc, inputs: [x], weights: {shape: [4096, 4096], density: $(1 / 64)}}
