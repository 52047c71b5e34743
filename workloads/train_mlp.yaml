# A classifier of two layers in training. `--set params.last_stage=1` makes it a pipeline.
params: {batch: 16, last_stage: 0}
tensors:
  x: {shape: [$batch, 256], dtype: half, location: host}
  labels: {shape: [$batch], dtype: int, location: host}
  w1: {shape: [256, 512], dtype: half, weight: true}
  w2: {shape: [512, 10], dtype: half, weight: true}
ops:
  - {name: hidden, op: matmul, inputs: [x, w1]}
  - {name: active, op: gelu, inputs: [hidden]}
  - {name: logits, op: matmul, inputs: [active, w2], stage: $last_stage}
  - {name: loss, op: cross_entropy, inputs: [logits, labels]}
train: {loss: loss, optimizer: momentum, accumulation: 8}
run: {steps: 2}
