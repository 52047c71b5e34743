# Both estimates of a convolution, on shapes that were drawn at random and never tuned on.
workload:
  params: {batch: 1, channels: 1, side: 1, filters: 1, inputs: 1, taps: 1, dtype: half}
  tensors:
    x: {shape: [$batch, $channels, $side, $side], dtype: $dtype}
    w: {shape: [$filters, $inputs, $taps, $taps], dtype: $dtype, weight: true}
  ops: [{name: y, op: conv, inputs: [x, w]}]
sweep:
  case: {file: convolutions.csv}
  ops.y.cost_model: [vendor, corrected]
