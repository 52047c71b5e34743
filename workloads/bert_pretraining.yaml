# A step of BERT-large's pre-training (Devlin et al., 2018) on 16 chips, as Graphcore ran it: four
# replicas of a pipeline of four chips. The first chip has `first` layers and the others `each`. It
# also has the head, which shares the embeddings' table. Of each sequence, `masked` tokens are guessed.
params:
  {batch: 8, tokens: 128, masked: 20, width: 1024, heads: 16, vocabulary: 30400, first: 3, each: 7}
run: {replicas: 4, partials: half, memory_proportion: 0.25}
train:
  loss: loss
  optimizer: lamb
  learning_rate: 0.006
  accumulation: 2048
  recompute: stages
  state: {location: remote, sharded: true}
tensors:
  words: {shape: [$(batch * tokens)], dtype: int, location: host}
  hidden_places: &per_guess {shape: [$(batch * masked)], dtype: int, location: host}
  hidden_words: *per_guess
  table: {shape: [$vocabulary, $width], dtype: half, weight: true}
  shift: &per_feature {shape: [$width], dtype: half, weight: true}
  scale: {<<: *per_feature, data: 1}
  w_head: {shape: [$width, $width], dtype: half, weight: true}
ops:
  - {name: embedded, op: gather, inputs: [table, words], stage: 0}
  - {name: normed, op: layer_norm, inputs: [embedded, scale, shift]}
  - &layers
    name: chip0
    op: call
    file: pretraining/layer.yaml
    inputs: {x: normed}
    params: {batch: $batch, tokens: $tokens, width: $width, heads: $heads}
    repeat: $first
    stage: 0
  - {<<: *layers, name: chip1, inputs: {x: chip0}, repeat: $each, stage: 1}
  - {<<: *layers, name: chip2, inputs: {x: chip1}, repeat: $each, stage: 2}
  - {<<: *layers, name: chip3, inputs: {x: chip2}, repeat: $each, stage: 3}

  - {name: picked, op: gather, inputs: [chip3, hidden_places], stage: 4, chip: 0}
  - {name: transformed, op: matmul, inputs: [picked, w_head]}
  - {name: activated, op: gelu, inputs: [transformed]}
  - {name: guess, op: layer_norm, inputs: [activated]}
  - {name: logits, op: matmul, inputs: [guess, table], transpose_b: true}
  - {name: loss, op: cross_entropy, inputs: [logits, hidden_words]}
