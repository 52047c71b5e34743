# A norm follows each residual sum.
params: {batch: 16, tokens: 128, precision: half}
tensors: {x: {dtype: half}, mask: {dtype: half}}
ops:
  - name: attend
    op: call
    file: attention.yaml
    inputs: {x: x, mask: mask}
    params: {batch: $batch, tokens: $tokens, shares: masked_shares}
  - {name: attended, op: add, inputs: [attend, x]}
  - {name: middle, op: call, file: $precision-norm.yaml, inputs: {x: attended}}
  - {name: feed, op: call, file: feed_forward.yaml, inputs: {x: middle}, params: {precision: $precision}}
  - {name: fed, op: add, inputs: [feed, middle]}
  - {name: last, op: call, file: $precision-norm.yaml, inputs: {x: fed}}
