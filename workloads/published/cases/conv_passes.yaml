# PopLibs's single_conv_layer tool: the three passes, and the update. The window has so many rows
# and columns, and the last four parameters are its pads.
params: {batch: 4, image: 7, inputs: 16, outputs: 16, rows: 1, columns: 1, stride: 1, top: 0, left: 0, bottom: 0, right: 0}
tensors:
  x: {shape: [$batch, $inputs, $image, $image], dtype: half}
  w: {shape: [$outputs, $inputs, $rows, $columns], dtype: half}
  dy:
    dtype: half
    shape:
      - $batch
      - $outputs
      - $(floor((image + top + bottom - rows) / stride) + 1)
      - $(floor((image + left + right - columns) / stride) + 1)
ops:
  - {name: y, op: conv, inputs: [x, w], strides: $stride, pads: &pads [$top, $left, $bottom, $right]}
  - {name: dx, op: conv_grad_input, inputs: [dy, w], image: [$image, $image], strides: $stride, pads: *pads}
  - {name: dw, op: conv_grad_weights, inputs: [x, dy], kernel: [$rows, $columns], strides: $stride, pads: *pads}
  - {name: updated, op: add, inputs: [w, dw]}
outputs: [y, dx, updated]
