# Over the last axis.
params: {width: 1, dtype: half, epsilon: 1e-5, shards: 1}
tensors:
  x: {}
  scale: {shape: [$width], dtype: $dtype, weight: true}
  shift: {shape: [$width], dtype: $dtype, weight: true}
ops: [{name: y, op: layer_norm, inputs: [x, scale, shift], epsilon: $epsilon}]
