# One pass of a decoder-only language model. The defaults are Llama 2 7B, and a config.json replaces them.
# A param under "Blocks" names a file of this folder. docs/language_models.md explains the rest.
params:
  # The run
  batch: 1
  tokens: 1             # New tokens of each sequence: 1 to decode, or the prompt's length to prefill.
  context: 1024
  tensor_parallel: 1
  data_parallel: 1
  weights: chip
  cache: chip
  dtype: half
  method: auto          # Of the collectives.
  # Sizes
  width: 4096
  layers: 32
  heads: 32
  kv_heads: 32
  head_size: 128
  hidden: 11008
  vocabulary: 32000
  experts: 1
  chosen_experts: 1
  window: $context      # A sliding window, which bounds the cache.
  trained_positions: 1  # Rows of a learned table of positions. It has at least one for each slot of the cache.
  epsilon: 1e-5
  rotary_base: 10000
  activation: silu
  # Blocks
  folder: .
  positions: rotary_positions
  rotation: rotation
  norm: rms_norm
  head_norm: none
  qkv_bias: none
  out_bias: none
  hidden_bias: none
  feed_forward: gated
  head: own_head
  # One replica's share. What does not divide evenly is padded.
  length: "$(max(tokens, min(context, window)))"
  own_heads: $(ceil(heads / tensor_parallel))
  own_kv_heads: $(ceil(kv_heads / tensor_parallel))
  own_words: $(ceil(vocabulary / tensor_parallel))

run:
  replicas: $(tensor_parallel * data_parallel)
  tokens_per_replica: $(batch * tokens / tensor_parallel)

tensors:
  ids: {shape: [$(batch * tokens)], dtype: unsigned}
  words: {shape: [$own_words, $width], dtype: $dtype, weight: true, location: $weights, replica_group: {stride: $tensor_parallel}}
  places: {shape: [$tokens], dtype: int, data: ramp, weight: true, per_request: true}
  advance: {shape: [], dtype: int, data: $tokens, weight: true}
  slots: {shape: [$length], dtype: int, data: ramp, weight: true}

updates: {places: next_places}

ops:
  - {name: next_places, op: add, inputs: [places, advance]}
  - {name: now, op: sub, inputs: [next_places, advance]}
  - {name: column, op: reshape, inputs: [now], shape: [$tokens, 1]}
  - {name: is_future, op: less, inputs: [column, slots]}
  - name: embedding
    op: call
    file: $folder/embedding.yaml
    inputs: {ids: ids, words: words}
    params: {own_words: $own_words, shards: $tensor_parallel, method: $method, dtype: $dtype}
  - name: placed
    op: call
    file: $folder/$positions.yaml
    inputs: {x: embedding, places: now}
    params: {batch: $batch, tokens: $tokens, length: "$(max(length, trained_positions))", width: $width, head_size: $head_size, base: $rotary_base, dtype: $dtype}
  - name: layers
    op: call
    file: $folder/layer.yaml
    repeat: $layers
    carry: x
    inputs: {x: placed, places: now, is_future: is_future, turns: placed.turns}
    params:
      batch: $batch
      tokens: $tokens
      length: $length
      shards: $tensor_parallel
      method: $method
      weights: $weights
      cache: $cache
      dtype: $dtype
      width: $width
      kv_heads: $own_kv_heads
      heads_per_kv: $(ceil(own_heads / own_kv_heads))
      head_size: $head_size
      hidden: $(ceil(hidden / tensor_parallel))
      experts: $experts
      chosen_experts: $chosen_experts
      epsilon: $epsilon
      activation: $activation
      rotation: $rotation
      norm: $norm
      head_norm: $head_norm
      qkv_bias: $qkv_bias
      out_bias: $out_bias
      hidden_bias: $hidden_bias
      feed_forward: $feed_forward
  - {name: by_sequence, op: reshape, inputs: [layers], shape: [$batch, $tokens, $width]}
  - {name: last_tokens, op: slice, inputs: [by_sequence], axis: 1, start: -1}
  - {name: last_rows, op: reshape, inputs: [last_tokens], shape: [$batch, $width]}
  - {name: last_norm, op: call, file: $folder/$norm.yaml, inputs: {x: last_rows}, params: {width: $width, dtype: $dtype, epsilon: $epsilon}}
  - name: head
    op: call
    file: $folder/$head.yaml
    inputs: {x: last_norm, words: words}
    params: {width: $width, own_words: $own_words, shards: $tensor_parallel, weights: $weights, dtype: $dtype}
  - {name: by_word, op: transpose, inputs: [head]}
  - {name: all_words, op: all_gather, inputs: [by_word], replica_group: {size: $tensor_parallel}, method: $method}
  - {name: real_words, op: slice, inputs: [all_words], stop: $vocabulary}
  - {name: logits, op: transpose, inputs: [real_words]}

outputs: [logits]
