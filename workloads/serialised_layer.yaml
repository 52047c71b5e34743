# A feed-forward block whose activations live in remote memory. The batch goes through it in slices,
# and IO tiles fetch one slice while the others compute the last. Try schedule: isomorphic.
params: {batch: 4096, width: 1024, hidden: $(8 * width), dtype: half}
tensors:
  x: {shape: [$batch, $width], dtype: $dtype, location: remote}
  w_up: {shape: [$width, $hidden], dtype: $dtype, weight: true}
  w_down: {shape: [$hidden, $width], dtype: $dtype, weight: true}
ops:
  - {name: up, op: matmul, inputs: [x, w_up]}
  - {name: gelu, op: gelu, inputs: [up]}
  - {name: down, op: matmul, inputs: [gelu, w_down]}
outputs: {down: remote}
run:
  io_tiles: 64
  batch_serialization: {factor: 8, schedule: overlap_on_compute}
