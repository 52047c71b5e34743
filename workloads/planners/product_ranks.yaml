# The dense planner's first plan against its five runners-up, on the same random shapes.
workload:
  params: {groups: 1, m: 1, k: 1, n: 1, dtype: half}
  tensors:
    a: {shape: [$groups, $m, $k], dtype: $dtype}
    b: {shape: [$groups, $k, $n], dtype: $dtype}
  ops: [{name: y, op: matmul, inputs: [a, b]}]
sweep:
  case: {file: products.csv}
  ops.y.plan_rank: [0, 1, 2, 3, 4, 5]
