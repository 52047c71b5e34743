# GPT-2 small. Its layers are BERT's, which do the same work in another order, and its head guesses
# every token. The published run also cuts the head and the loss into slices, to save memory.
run: {partials: half, memory_proportion: 0.15}
train: {loss: loss, optimizer: adamw, accumulation: 512, recompute: stages, state: {location: remote, m: half}}
params: {batch: 1, tokens: 1024}
tensors:
  words: {shape: [$(batch * tokens)], dtype: int, location: host}
  next_words: {shape: [$(batch * tokens)], dtype: int, location: host}
  table: {shape: [50272, 768], dtype: half, weight: true}
  shift: &per_feature {shape: [768], dtype: half, weight: true}
  scale: {<<: *per_feature, data: 1}
ops:
  - {name: embedded, op: gather, inputs: [table, words], stage: 0}
  - {name: normed, op: layer_norm, inputs: [embedded, scale, shift]}
  - &layers
    name: chip1
    op: call
    file: ../../../pretraining/layer.yaml
    inputs: {x: normed}
    params: {batch: $batch, tokens: $tokens, width: 768, heads: 12}
    repeat: 4
    stage: 1
  - {<<: *layers, name: chip2, inputs: {x: chip1}, stage: 2}
  - {<<: *layers, name: chip3, inputs: {x: chip2}, stage: 3}
  - {name: guess, op: layer_norm, inputs: [chip3], stage: 4, chip: 0}
  - {name: logits, op: matmul, inputs: [guess, table], transpose_b: true}
  - {name: loss, op: cross_entropy, inputs: [logits, next_words]}
