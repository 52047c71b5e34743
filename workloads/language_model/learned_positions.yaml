# Adds a learned row for each position. `turns` is only there for no_rotation.yaml to ignore.
params: {batch: 1, tokens: 1, length: 1, width: 1, head_size: 2, base: 10000, dtype: half}
tensors:
  x: {}
  places: {}
  table: {shape: [$length, $width], dtype: $dtype, weight: true}
ops:
  - {name: rows, op: gather, inputs: [table, places]}
  - {name: by_sequence, op: reshape, inputs: [x], shape: [$batch, $tokens, $width]}
  - {name: sum, op: add, inputs: [by_sequence, rows]}
  - {name: y, op: reshape, inputs: [sum], shape: [-1, $width]}
  - {name: turns, op: reshape, inputs: [places], shape: [-1]}
outputs: [y, turns]
