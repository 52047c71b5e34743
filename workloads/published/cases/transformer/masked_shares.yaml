tensors: {scores: {}, mask: {}}
ops:
  - {name: masked, op: add, inputs: [scores, mask]}
  - {name: softmax, op: softmax, inputs: [masked]}
