tensors: {x: {}}
ops: [{name: gelu, op: gelu, inputs: [x]}]
