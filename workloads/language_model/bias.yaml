# Adds a bias along the last axis, of which each of `shards` replicas has its own part.
params: {width: 1, dtype: half, epsilon: 1e-5, shards: 1}
tensors:
  x: {}
  bias: {shape: [$width], dtype: $dtype, weight: true, replica_group: {stride: $shards}}
ops: [{name: y, op: add, inputs: [x, bias]}]
