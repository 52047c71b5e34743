# BERT-base for question answering, from the three embeddings of each token on.
params: {batch: 16, tokens: 128, precision: half}
tensors:
  word: &embedding {shape: [$(batch * tokens), 768], dtype: half}
  segment: *embedding
  position: *embedding
  mask: {shape: [$batch, 1, 1, $tokens], dtype: half}
  w_answer: {shape: [768, 2], dtype: half, weight: true}
ops:
  - {name: with_segment, op: add, inputs: [word, segment]}
  - {name: with_position, op: add, inputs: [with_segment, position]}
  - {name: embedded, op: call, file: half-norm.yaml, inputs: {x: with_position}}
  - name: blocks
    op: call
    file: bert_block.yaml
    repeat: 12
    carry: x
    inputs: {x: embedded, mask: mask}
    params: {batch: $batch, tokens: $tokens, precision: $precision}
  - {name: answer, op: matmul, inputs: [blocks, w_answer]}
