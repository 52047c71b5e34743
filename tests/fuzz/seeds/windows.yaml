tensors:
  x: {shape: [1, 4, 5, 6]}
  w: {shape: [2, 2, 3, 1]}
ops:
  - {name: a, op: conv, inputs: [x, w], groups: 2, pads: 1, strides: [1, 2], dilations: 1}
  - {name: b, op: avg_pool, inputs: [a], kernel: 2, ceil_mode: true}
  - {name: c, op: transpose, inputs: [b], perm: [3, 1, 2, 0]}
  - {name: d, op: reshape, inputs: [c], shape: [2, -1]}
  - {name: e, op: slice, inputs: [d], axis: 1, start: 1, stop: -1}
  - {name: y, op: cast, inputs: [e], dtype: int}
