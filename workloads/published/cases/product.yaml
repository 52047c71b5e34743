params: {groups: 1, m: 1, k: 1, n: 1, dtype: half}
tensors:
  a: {shape: [$groups, $m, $k], dtype: $dtype}
  b: {shape: [$groups, $k, $n], dtype: $dtype}
ops: [{name: y, op: matmul, inputs: [a, b], partials: half}]
