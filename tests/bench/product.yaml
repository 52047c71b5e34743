params: {n: 2048}
tensors:
  a: {shape: [$n, $n], dtype: half}
  b: {shape: [$n, $n], dtype: half}
ops:
  - {name: y, op: matmul, inputs: [a, b]}
