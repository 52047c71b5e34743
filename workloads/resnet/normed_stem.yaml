# ResNet's first layers, as they are trained. As a call, they can be recomputed.
tensors:
  x: {dtype: half}
  w: {shape: [64, 3, 7, 7], dtype: half, weight: true}
  scale: {shape: [64], dtype: half, weight: true}
  shift: {shape: [64], dtype: half, weight: true}
ops:
  - {name: conv, op: conv, inputs: [x, w], strides: 2, pads: 3}
  - {name: norm, op: batch_norm, inputs: [conv, scale, shift]}
  - {name: relu, op: relu, inputs: [norm]}
  - {name: y, op: max_pool, inputs: [relu], kernel: 3, strides: 2, pads: 1}
