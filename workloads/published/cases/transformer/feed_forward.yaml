# `precision` is the type in which the GELU runs.
params: {width: 768, hidden: 3072, weights: half, precision: half}
tensors:
  x: {dtype: half}
  w_in: {shape: [$width, $hidden], dtype: $weights, weight: true}
  b_in: {shape: [$hidden], dtype: half, weight: true}
  w_out: {shape: [$hidden, $width], dtype: $weights, weight: true}
  b_out: {shape: [$width], dtype: half, weight: true}
ops:
  - {name: expand, op: matmul, inputs: [x, w_in]}
  - {name: expanded, op: add, inputs: [expand, b_in]}
  - {name: activate, op: call, file: $precision-gelu.yaml, inputs: {x: expanded}}
  - {name: contract, op: matmul, inputs: [activate, w_out]}
  - {name: contracted, op: add, inputs: [contract, b_out]}
