tensors:
  words: {shape: [4], dtype: int, location: host}
  table: {shape: [6, 4], dtype: half, weight: true}
ops:
  - {name: a, op: gather, inputs: [table, words], stage: 0}
  - {name: b, op: layer_norm, inputs: [a], stage: 0}
  - {name: c, op: dropout, inputs: [b], rate: 0.5, stage: 1}
  - {name: d, op: matmul, inputs: [c, table], transpose_b: true}
  - {name: y, op: cross_entropy, inputs: [d, words]}
train: {loss: y, optimizer: lamb, accumulation: 2, recompute: stages, pipeline: grouped,
        state: {sharded: true, location: remote, m: half}}
run: {steps: 1, replicas: 2}
