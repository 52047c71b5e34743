tensors:
  x: {shape: [4, 4], location: host}
  w: {shape: [4, 4], weight: true, replica_group: {size: 1}}
ops:
  - {name: a, op: matmul, inputs: [x, w]}
  - {name: b, op: silu, inputs: [a], priority: 1}
  - {name: c, op: all_reduce, inputs: [b], method: direct}
  - {name: d, op: split, inputs: [c], axis: 0, at: 2}
  - {name: y, op: matmul, inputs: [d.rest, w], after: [b]}
run: {steps: 3, replicas: 2, place: stages, chips_per_replica: 2}
