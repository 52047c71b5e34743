# The encoder of BERT-base (Devlin et al., 2018), on one sequence of embeddings.
params: {layers: 12, seq: 128, width: 768, heads: 12, dtype: half}
tensors:
  embeddings: {shape: [$seq, $width], dtype: $dtype}
ops:
  - name: bert
    op: call
    file: bert_layer.yaml
    repeat: $layers
    inputs: {x: embeddings}
    params: {seq: $seq, width: $width, heads: $heads, dtype: $dtype}
outputs: [bert]
