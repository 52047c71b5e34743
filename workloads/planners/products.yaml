# The estimate of a dense product, on shapes that were drawn at random.
workload:
  params: {groups: 1, m: 1, k: 1, n: 1, dtype: half}
  tensors:
    a: {shape: [$groups, $m, $k], dtype: $dtype}
    b: {shape: [$groups, $k, $n], dtype: $dtype}
  ops: [{name: y, op: matmul, inputs: [a, b]}]
sweep:
  case: {file: products.csv}
  ops.y.cost_model: [vendor, corrected]
