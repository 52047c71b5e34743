# The comparison of the PopSparse paper (arXiv 2303.16999): the best sparse rate over all batches,
# against the best dense one. Each layer is fed by its twin, as in that benchmark's loop. A dynamic
# layer has the library's default of float partials, unless its label says otherwise. The largest
# batches do not fit for some kinds.
workload:
  params: {batch: 256, dtype: half, block: 1, partials: $dtype, dense: false, static: false,
           planned: [forward, grad_input]}
  tensors: {x: {shape: [$batch, 4096], dtype: $dtype}}
  ops:
    - &layer
      name: first
      op: sparse_fc
      inputs: [x]
      weights: {shape: [4096, 4096], density: 0.0625}
      block: $block
      static: $static
      partials: $partials
      use_dense: $dense
      plan_passes: $planned
    - {<<: *layer, name: y, inputs: [first]}
machine: bow
sweep:
  kind:
    - {label: dense, params.dense: true}
    - {label: dynamic elements, params.partials: float}
    - {label: dynamic blocks, params.block: 16, params.partials: float}
    - {label: dynamic blocks with half partials, params.block: 16}
    - &static {label: static elements, params.static: true, params.planned: [forward]}
    - {<<: *static, label: static blocks, params.block: 16}
    - {label: float dense, params.dtype: float, params.dense: true}
    - {<<: *static, label: float static elements, params.dtype: float}
    - {<<: *static, label: float static blocks, params.dtype: float, params.block: 16}
  params.batch: [256, 512, 1024, 2048, 4096]
columns:
  cycles_per_sample: $(ops.y.cycles / batch)
