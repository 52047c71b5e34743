# PopLibs's reduce_op tool.
tensors: {x: {shape: [1], dtype: half, mapping: linear}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0]}]
