# The start of a MobileNet: a strided convolution, a depthwise one, a pointwise one and a pool.
params: {batch: 1, side: 224}
tensors:
  image: {shape: [$batch, 3, $side, $side], dtype: half}
  w1: {shape: [32, 3, 3, 3], dtype: half, weight: true}
  b1: {shape: [32], dtype: half, weight: true}
  w2: {shape: [32, 1, 3, 3], dtype: half, weight: true}
  w3: {shape: [64, 32, 1, 1], dtype: half, weight: true}
ops:
  - {name: stem, op: conv, inputs: [image, w1, b1], strides: 2, pads: 1}
  - {name: bounded, op: clip, inputs: [stem], min: 0, max: 6}
  - {name: depthwise, op: conv, inputs: [bounded, w2], pads: 1, groups: 32}
  - {name: pointwise, op: conv, inputs: [depthwise, w3]}
  - {name: y, op: max_pool, inputs: [pointwise], kernel: 2, strides: 2}
