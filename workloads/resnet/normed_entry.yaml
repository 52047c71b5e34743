# entry.yaml as it is trained, with a batch norm after each convolution.
params: {in: 256, width: 128, stride: 2}
tensors:
  x: {dtype: half}
  w1: {shape: [$width, $in, 1, 1], dtype: half, weight: true}
  w2: {shape: [$width, $width, 3, 3], dtype: half, weight: true}
  w3: {shape: [$(4 * width), $width, 1, 1], dtype: half, weight: true}
  w4: {shape: [$(4 * width), $in, 1, 1], dtype: half, weight: true}
  scale1: {shape: [$width], dtype: half, weight: true}
  shift1: {shape: [$width], dtype: half, weight: true}
  scale2: {shape: [$width], dtype: half, weight: true}
  shift2: {shape: [$width], dtype: half, weight: true}
  scale3: {shape: [$(4 * width)], dtype: half, weight: true}
  shift3: {shape: [$(4 * width)], dtype: half, weight: true}
  scale4: {shape: [$(4 * width)], dtype: half, weight: true}
  shift4: {shape: [$(4 * width)], dtype: half, weight: true}
ops:
  - {name: narrow, op: conv, inputs: [x, w1]}
  - {name: norm1, op: batch_norm, inputs: [narrow, scale1, shift1]}
  - {name: relu1, op: relu, inputs: [norm1]}
  - {name: spatial, op: conv, inputs: [relu1, w2], pads: 1, strides: $stride}
  - {name: norm2, op: batch_norm, inputs: [spatial, scale2, shift2]}
  - {name: relu2, op: relu, inputs: [norm2]}
  - {name: widen, op: conv, inputs: [relu2, w3]}
  - {name: norm3, op: batch_norm, inputs: [widen, scale3, shift3]}
  - {name: shortcut, op: conv, inputs: [x, w4], strides: $stride}
  - {name: norm4, op: batch_norm, inputs: [shortcut, scale4, shift4]}
  - {name: sum, op: add, inputs: [norm3, norm4]}
  - {name: y, op: relu, inputs: [sum]}
