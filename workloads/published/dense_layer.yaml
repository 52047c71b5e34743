# A layer in a loop that feeds its output back, so the second of two is timed, with its change of
# layout. The source gives 197.74 TFLOP/s, on a chip that is inferred to be a Bow.
measurements:
  source: graphcore-research/notebooks at 6297308, sparsity_benchmarks/SpMM.ipynb
machine: bow
workload:
  tensors:
    x: {shape: [1024, 4096], dtype: half}
    w: {shape: [4096, 4096], dtype: half}
  ops:
    - {name: first, op: matmul, inputs: [x, w], partials: half}
    - {name: y, op: matmul, inputs: [first, w], partials: half}
sweep:
  measured.ops.y.cycles: 321456
tolerance: 0.04
