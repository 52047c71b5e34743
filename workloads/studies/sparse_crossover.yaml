# At what density does a dynamic or a static sparse layer beat the dense product, for each size of block?
workload:
  params: {batch: 256, width: 2048, density: 0.1}
  tensors:
    x1: &input {shape: [$batch, $width], dtype: half}
    x2: *input
    w: {shape: [$width, $width], dtype: half, weight: true}
  ops:
    - {name: dense, op: matmul, inputs: [x1, w]}
    - {name: sparse, op: sparse_fc, inputs: [x2], weights: {shape: [$width, $width], density: $density}}
machine: gc200
sweep:
  layer:
    - {label: dynamic, ops.sparse.bucket_oversize: 0.3}
    - {label: dynamic with room, ops.sparse.bucket_oversize: 1.5}
    - {label: static, ops.sparse.static: true}
  ops.sparse.block: [1, 4, 8, 16]
  params.density: [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4]
columns:
  speedup: $(ops.dense.cycles / ops.sparse.cycles)
  estimated_speedup: $(ops.dense.estimate.cycles / ops.sparse.estimate.cycles)
