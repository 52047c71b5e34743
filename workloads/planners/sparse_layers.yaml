# Both estimates of a sparse layer, on shapes that were drawn at random and never tuned on.
workload:
  params: {batch: 1, inputs: 1, outputs: 1, density: 1, skew: 0, dtype: half}
  tensors:
    x: {shape: [$batch, $inputs], dtype: $dtype}
    dy: {shape: [$batch, $outputs], dtype: $dtype}
  ops:
    - name: y
      op: sparse_fc
      inputs: [x]
      weights: {shape: [$outputs, $inputs], density: $density, skew: $skew}
sweep:
  case: {file: sparse_layers.csv}
  ops.y.cost_model: [vendor, corrected]
