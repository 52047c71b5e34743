# Each replica has a stretch of the vocabulary. It gives zeros for the other words, and the sum has them all.
params: {own_words: 1, shards: 1, method: auto, dtype: half}
tensors:
  ids: {}
  words: {}
  shard: {shape: [], dtype: int, data: group, weight: true, replica_group: {stride: $shards}}
  count: {shape: [], dtype: int, data: $own_words, weight: true}
  zero: {shape: [], dtype: $dtype, data: 0, weight: true}
ops:
  - {name: signed, op: cast, inputs: [ids], dtype: int}
  - {name: first, op: mul, inputs: [shard, count]}
  - {name: local, op: sub, inputs: [signed, first]}
  - {name: valid, op: clip, inputs: [local], min: 0, max: $(own_words - 1)}
  - {name: is_own, op: equal, inputs: [local, valid]}
  - {name: row_is_own, op: reshape, inputs: [is_own], shape: [-1, 1]}
  - {name: rows, op: gather, inputs: [words, valid]}
  - {name: own_rows, op: where, inputs: [row_is_own, rows, zero]}
  - {name: y, op: all_reduce, inputs: [own_rows], replica_group: {size: $shards}, method: $method}
outputs: [y]
