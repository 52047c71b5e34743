# BERT-base's pre-training. The first chip has only the embeddings and the head.
run: {replicas: 4, partials: half, memory_proportion: 0.28}
train: {loss: loss, optimizer: lamb, accumulation: 512, recompute: stages, state: {location: remote, sharded: true}}
params: {batch: 32, tokens: 128, masked: 20}
tensors:
  words: {shape: [$(batch * tokens)], dtype: int, location: host}
  hidden_places: &per_guess {shape: [$(batch * masked)], dtype: int, location: host}
  hidden_words: *per_guess
  table: {shape: [30400, 768], dtype: half, weight: true}
  w_head: {shape: [768, 768], dtype: half, weight: true}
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
  - {name: picked, op: gather, inputs: [chip3, hidden_places], stage: 4, chip: 0}
  - {name: transformed, op: matmul, inputs: [picked, w_head]}
  - {name: activated, op: gelu, inputs: [transformed]}
  - {name: guess, op: layer_norm, inputs: [activated]}
  - {name: logits, op: matmul, inputs: [guess, table], transpose_b: true}
  - {name: loss, op: cross_entropy, inputs: [logits, hidden_words]}
