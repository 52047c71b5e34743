# A norm comes before each branch.
params: {batch: 32, tokens: 197, width: 768, heads: 12, hidden: 3072, weights: half}
tensors: {x: {dtype: half}}
ops:
  - {name: first, op: call, file: half-norm.yaml, inputs: {x: x}, params: {width: $width}}
  - name: attend
    op: call
    file: attention.yaml
    inputs: {x: first}
    params: {batch: $batch, tokens: $tokens, width: $width, heads: $heads, weights: $weights}
  - {name: attended, op: add, inputs: [attend, x]}
  - {name: middle, op: call, file: half-norm.yaml, inputs: {x: attended}, params: {width: $width}}
  - name: feed
    op: call
    file: feed_forward.yaml
    inputs: {x: middle}
    params: {width: $width, hidden: $hidden, weights: $weights}
  - {name: fed, op: add, inputs: [feed, attended]}
