# The sum of floats that lie evenly on some tiles of a GC2, under SDK 1.0.49.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [library.reduction_slowdown, library.reduction_cycles]
machine: gc2
workload:
  params: {tiles: 1, floats: 1}
  tensors: {x: {shape: [$(tiles * floats)], mapping: {tiles: $tiles}}}
  ops: [{name: y, op: reduce, inputs: [x], dims: [0]}]
sweep:
  case: {file: cases/gc2/reduction.csv}
tolerance: 0.06
