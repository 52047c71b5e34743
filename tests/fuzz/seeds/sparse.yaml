tensors:
  x: {shape: [3, 8]}
ops:
  - {name: y, op: sparse_fc, inputs: [x, x], passes: [forward, grad_input, grad_weights], block: 1,
     weights: {shape: [8, 8], density: 0.5, skew: 1}, bucket_oversize: 0, cost_model: corrected}
