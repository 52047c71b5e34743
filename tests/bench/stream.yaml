tensors:
  x: {shape: [256, 512], dtype: half, location: host}
  w: {shape: [512, 512], dtype: half, weight: true}
ops: [{name: y, op: matmul, inputs: [x, w]}]
outputs: {y: host}
run: {steps: 10, replicas: 2, prefetch_depth: 3}
