# The forward and backward passes of a three-layer sparse perceptron, under a squared error.
params: {batch: 64, inputs: 1024, hidden: 2048, classes: 256, density: 0.1, block: 1}
tensors:
  x: {shape: [$batch, $inputs], dtype: half}
  target: {shape: [$batch, $classes], dtype: half}
ops:
  - name: fc1
    op: sparse_fc
    inputs: [x, d_fc1]
    passes: [forward, grad_weights]
    block: $block
    weights: {shape: [$hidden, $inputs], density: $density, seed: 1}
  - {name: h1, op: relu, inputs: [fc1]}
  - name: fc2
    op: sparse_fc
    inputs: [h1, d_fc2]
    passes: [forward, grad_input, grad_weights]
    block: $block
    weights: {shape: [$hidden, $hidden], density: $density, seed: 2}
  - {name: h2, op: relu, inputs: [fc2]}
  - name: fc3
    op: sparse_fc
    inputs: [h2, d_fc3]
    passes: [forward, grad_input, grad_weights]
    block: $block
    weights: {shape: [$classes, $hidden], density: $density, seed: 3}
  - {name: d_fc3, op: sub, inputs: [fc3, target]}
  - {name: d_fc2, op: relu_grad, inputs: [fc2, fc3.grad_input]}
  - {name: d_fc1, op: relu_grad, inputs: [fc1, fc2.grad_input]}
outputs: [fc1.grad_weights, fc2.grad_weights, fc3.grad_weights]
