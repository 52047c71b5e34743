# The logits of this replica's words, from the embedding's table.
params: {width: 1, own_words: 1, shards: 1, weights: chip, dtype: half}
tensors: {x: {}, words: {}}
ops: [{name: y, op: matmul, inputs: [x, words], transpose_b: true}]
