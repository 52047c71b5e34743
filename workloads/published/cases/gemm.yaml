# PopLibs's general_matrix_multiply tool: a product, and an add.
params: {m: 1, k: 1, n: 1}
tensors:
  a: {shape: [$m, $k], dtype: half}
  b: {shape: [$k, $n], dtype: half}
  c: {shape: [$m, $n], dtype: half}
ops:
  - {name: product, op: matmul, inputs: [a, b]}
  - {name: y, op: add, inputs: [product, c]}
