# One sparse layer under two patterns of the same density. The planner cannot tell them apart.
params: {batch: 128, width: 2048, density: 0.05, skew: 0.3}
tensors:
  x1: &input {shape: [$batch, $width], dtype: half}
  x2: *input
ops:
  - name: uniform
    op: sparse_fc
    inputs: [x1]
    weights: &weights {shape: [$width, $width], density: $density}
  - name: skewed
    op: sparse_fc
    inputs: [x2]
    weights: {<<: *weights, skew: $skew}
