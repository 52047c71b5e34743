# BERT-base as a pipeline over four chips, three layers on each, fed by the host.
params: {layers_per_chip: 3, seq: 128, width: 768, heads: 12, dtype: half}
tensors:
  embeddings: {shape: [$seq, $width], dtype: $dtype, location: host}
ops:
  - &stage
    name: a
    op: call
    file: bert_layer.yaml
    repeat: $layers_per_chip
    params: {seq: $seq, width: $width, heads: $heads, dtype: $dtype}
    inputs: {x: embeddings}
    stage: 0
  - {<<: *stage, name: b, inputs: {x: a}, stage: 1}
  - {<<: *stage, name: c, inputs: {x: b}, stage: 2}
  - {<<: *stage, name: d, inputs: {x: c}, stage: 3}
outputs: {d: host}
run: {steps: 1000}
