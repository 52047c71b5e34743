# The comparison of the PopSparse paper (arXiv 2303.16999): the best sparse rate over all batches,
# against the best dense one. Each layer is fed by its twin, as in that benchmark's loop.
workload:
  params: {batch: 256, block: 1, dense: false}
  tensors: {x: {shape: [$batch, 4096], dtype: half}}
  ops:
    - &layer
      name: first
      op: sparse_fc
      inputs: [x]
      weights: {shape: [4096, 4096], density: 0.0625}
      block: $block
      partials: half
      use_dense: $dense
      plan_passes: [forward, grad_input]
    - {<<: *layer, name: y, inputs: [first]}
machine: bow
sweep:
  kind:
    - {label: dense, params.dense: true}
    - {label: elements}
    - {label: blocks of 16, params.block: 16}
  params.batch: [256, 512, 1024, 2048, 4096]
columns:
  cycles_per_sample: $(ops.y.cycles / batch)
