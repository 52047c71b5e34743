tensors:
  x: {shape: [2, 2, 4, 4], location: host}
  w: {shape: [2, 2, 3, 3], weight: true}
ops:
  - {name: a, op: conv, inputs: [x, w], pads: 1, strides: 1}
  - {name: b, op: batch_norm, inputs: [a]}
  - {name: c, op: max_pool, inputs: [b], kernel: 2, strides: 2}
  - {name: d, op: reshape, inputs: [c], shape: [-1, 8]}
  - {name: y, op: sparse_fc, inputs: [d], weights: {shape: [4, 8], density: 0.5}}
train: {loss: y, optimizer: momentum, accumulation: 2}
run: {place: chips, chips_per_replica: 2, batch_serialization: {factor: 1}}
