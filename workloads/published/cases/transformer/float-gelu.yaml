tensors: {x: {}}
ops:
  - {name: widen, op: cast, inputs: [x], dtype: float}
  - {name: gelu, op: gelu, inputs: [widen]}
  - {name: narrow, op: cast, inputs: [gelu], dtype: half}
