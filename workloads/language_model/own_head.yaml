# The logits of this replica's words, from weights of their own.
params: {width: 1, own_words: 1, shards: 1, weights: chip, dtype: half}
tensors:
  x: {}
  words: {}
  w: {shape: [$width, $own_words], dtype: $dtype, weight: true, location: $weights, replica_group: {stride: $shards}}
ops: [{name: y, op: matmul, inputs: [x, w]}]
