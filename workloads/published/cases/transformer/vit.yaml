# A vision transformer without its head, by default ViT-B/16. A class token counts as one more patch.
params: {batch: 32, tokens: 197, patch: 16, blocks: 12, width: 768, heads: 12, hidden: 3072, weights: half}
tensors:
  pixels: {shape: [$batch, $tokens, $(3 * patch ^ 2)], dtype: half, mapping: linear}
  w_embed: {shape: [$(3 * patch ^ 2), $width], dtype: $weights, weight: true}
  position: {shape: [$tokens, $width], dtype: half, weight: true}
ops:
  - {name: embed, op: matmul, inputs: [pixels, w_embed]}
  - {name: with_position, op: add, inputs: [embed, position]}
  - {name: embedded, op: reshape, inputs: [with_position], shape: [-1, $width]}
  - name: blocks
    op: call
    file: vit_block.yaml
    repeat: $blocks
    inputs: {x: embedded}
    params: {batch: $batch, tokens: $tokens, width: $width, heads: $heads, hidden: $hidden, weights: $weights}
  - {name: last, op: call, file: half-norm.yaml, inputs: {x: blocks}, params: {width: $width}}
