# Both estimates of a reduction, on shapes that were drawn at random and never tuned on.
workload:
  tensors: {x: {shape: [1], mapping: linear}}
  ops: [{name: y, op: reduce, inputs: [x], dims: [0]}]
sweep:
  case: {file: reductions.csv}
  ops.y.cost_model: [vendor, corrected]
