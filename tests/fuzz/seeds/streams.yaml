tensors:
  x: {shape: [4, 6], location: host}
  w: {shape: [6], location: remote, weight: true, sharded: true}
ops:
  - {name: a, op: layer_norm, inputs: [x, w], stage: 0}
  - {name: b, op: reduce_scatter, inputs: [a], stage: 1}
  - {name: e, op: exchange, messages: [{from: 0, to: [1, 2], bytes: 6}]}
outputs: {b: host, a: remote}
run: {steps: 2, replicas: 2, prefetch_depth: 2, batch_serialization: {factor: 2}}
