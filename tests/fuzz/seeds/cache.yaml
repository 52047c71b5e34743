tensors:
  cache: {shape: [2, 6, 4], dtype: half, data: 0, per_request: true}
  row: {shape: [2, 1, 4], dtype: half, location: host}
  at: {shape: [1], dtype: int, data: 0}
  one: {shape: [1], dtype: int, data: 1}
ops:
  - {name: r, op: rms_norm, inputs: [row], stage: 0}
  - {name: filled, op: scatter, inputs: [cache, at, r], axis: 1, fn: add, stage: 1}
  - {name: later, op: add, inputs: [at, one], stage: 1}
updates: {cache: filled, at: later}
run: {steps: 4}
