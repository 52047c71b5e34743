# Stands in for a norm or a bias that the model does not have.
params: {width: 1, dtype: half, epsilon: 1e-5, shards: 1}
tensors: {x: {}}
ops: [{name: y, op: slice, inputs: [x]}]
