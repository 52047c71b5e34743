params: {width: 768}
tensors:
  x: {}
  gain: {shape: [$width], dtype: half, weight: true}
  offset: {shape: [$width], dtype: half, weight: true}
ops:
  - {name: widen, op: cast, inputs: [x], dtype: float}
  - {name: norm, op: layer_norm, inputs: [widen, gain, offset]}
  - {name: narrow, op: cast, inputs: [norm], dtype: half}
