tensors: {scores: {}, mask: {}}
ops: [{name: softmax, op: softmax, inputs: [scores]}]
