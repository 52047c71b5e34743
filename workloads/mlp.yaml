# A three-layer perceptron that classifies 28 x 28 images.
params: {batch: 256, hidden: 1024, dtype: half}
tensors:
  x: {shape: [$batch, 784], dtype: $dtype}
  w1: {shape: [784, $hidden], dtype: $dtype, weight: true}
  b1: {shape: [$hidden], dtype: $dtype, weight: true}
  w2: {shape: [$hidden, $hidden], dtype: $dtype, weight: true}
  b2: {shape: [$hidden], dtype: $dtype, weight: true}
  w3: {shape: [$hidden, 10], dtype: $dtype, weight: true}
ops:
  - {name: fc1, op: matmul, inputs: [x, w1]}
  - {name: biased1, op: add, inputs: [fc1, b1]}
  - {name: hidden1, op: relu, inputs: [biased1]}
  - {name: fc2, op: matmul, inputs: [hidden1, w2]}
  - {name: biased2, op: add, inputs: [fc2, b2]}
  - {name: hidden2, op: relu, inputs: [biased2]}
  - {name: logits, op: matmul, inputs: [hidden2, w3]}
  - {name: classes, op: softmax, inputs: [logits]}
outputs: [classes]
