# Do the corrected model's plans run faster than the vendor's, as some rows get fuller than others?
workload:
  params: {batch: 256, inputs: 768, outputs: 768, density: 0.1, skew: 0}
  tensors: {x: {shape: [$batch, $inputs], dtype: half}}
  ops:
    - name: y
      op: sparse_fc
      inputs: [x]
      weights: {shape: [$outputs, $inputs], density: $density, skew: $skew}
sweep:
  layer:
    - {label: projection}
    - {label: feed-forward, params.inputs: 512, params.outputs: 2048, params.density: 0.05}
    - {label: wide, params.batch: 32, params.inputs: 6144, params.outputs: 3072, params.density: 0.01}
    - {label: blocks of 4, params.batch: 64, params.inputs: 1536, params.outputs: 1536, ops.y.block: 4}
    - {label: blocks of 16, params.inputs: 3072, params.outputs: 768, ops.y.block: 16}
  pattern:
    - {label: skew 0.25, params.skew: 0.25}
    - {label: skew 0.5, params.skew: 0.5}
    - {label: skew 1, params.skew: 1}
  ops.y.cost_model: [vendor, corrected]
