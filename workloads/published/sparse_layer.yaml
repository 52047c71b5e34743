# As dense_layer.yaml, for a dynamic sparse layer. The source gives 1.30075 TFLOP/s on the non-zeros.
# Its library call always plans for the input gradient too.
measurements:
  source: graphcore-research/notebooks at 6297308, sparsity_benchmarks/SpMM.ipynb
machine: bow
workload:
  tensors: {x: {shape: [512, 4096], dtype: float}}
  ops:
    - &layer
      name: first
      op: sparse_fc
      inputs: [x]
      weights: {shape: [4096, 4096], density: 0.015625}
      plan_passes: [forward, grad_input]
    - {<<: *layer, name: y, inputs: [first]}
sweep:
  measured.ops.y.cycles: 381784
tolerance: 0.21
