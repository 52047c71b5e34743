# A static sparse layer of single elements, in the loop of dense_layer.yaml. Its result lies as its
# input does, so one layer takes as long as the second of two. The source gives 3.13993, 6.16198 and
# 10.2345 TFLOP/s on the non-zeros. Its cases with blocks seem to include a large, constant change
# of layout, so docs/accuracy.md compares only their difference.
measurements:
  source: graphcore-research/notebooks at 6297308, sparsity_benchmarks/SpMM.ipynb
machine: bow
workload:
  params: {batch: 1024, dtype: half, density: 0.015625}
  tensors: {x: {shape: [$batch, 4096], dtype: $dtype}}
  ops:
    - {name: y, op: sparse_fc, static: true, inputs: [x], weights: {shape: [4096, 4096], density: $density}}
sweep:
  case:
    - {params.batch: 512, params.dtype: float, measured.ops.y.cycles: 158158}
    - {params.batch: 1024, measured.ops.y.cycles: 161184}
    - {params.batch: 1024, params.density: 0.0625, measured.ops.y.cycles: 388181}
tolerance: 0.06
