# Rotates each feature of x [batch, heads, tokens, head_size] with its partner in the other half.
params: {head_size: 2}
tensors: {x: {}, turns: {}}
ops:
  - {name: cosines, op: split, inputs: [turns], at: 1}
  - {name: front, op: split, inputs: [x], axis: 3, at: $(head_size / 2)}
  - {name: partners, op: concat, inputs: [front.rest, front], axis: 3}
  - {name: across, op: mul, inputs: [partners, cosines.rest]}
  - {name: along, op: mul, inputs: [x, cosines]}
  - {name: y, op: add, inputs: [along, across]}
outputs: [y]
