# Stands in for rotation.yaml in a model with learned positions.
params: {head_size: 2}
tensors: {x: {}, turns: {}}
ops: [{name: y, op: slice, inputs: [x]}]
