params: {width: 768}
tensors:
  x: {}
  gain: {shape: [$width], dtype: half, weight: true}
  offset: {shape: [$width], dtype: half, weight: true}
ops: [{name: norm, op: layer_norm, inputs: [x, gain, offset]}]
