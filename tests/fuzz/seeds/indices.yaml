tensors:
  table: {shape: [9, 4], weight: true}
  scores: {shape: [2, 9], location: host}
  total: {shape: [2, 3, 4], data: 0, location: remote}
ops:
  - {name: best, op: top_k, inputs: [scores], k: 3, axis: 1}
  - {name: rows, op: gather, inputs: [table, best.indices], axis: 0}
  - {name: next, op: add, inputs: [total, rows]}
updates: {total: next}
outputs: {best: host}
run: {steps: 2, replicas: 1}
