tensors: {a: {shape: [512, 512], dtype: half}, b: {shape: [512, 512], dtype: half}}
ops:
  - {name: y, op: matmul, inputs: [a, b]}
  - {name: z, op: all_reduce, inputs: [y]}
run: {replicas: 6}
