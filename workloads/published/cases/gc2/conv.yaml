# One forward layer. The source states neither padding nor partials: these pad by half the window,
# and sum in float. The measured cycles take padded taps to count in the published rate.
machine: gc2
params: {batch: 1, image: 7, inputs: 16, outputs: 16, window: 1, stride: 1, groups: 1}
tensors:
  x: {shape: [$batch, $inputs, $image, $image], dtype: half}
  w: {shape: [$outputs, $(inputs / groups), $window, $window], dtype: half, weight: true}
ops: [{name: y, op: conv, inputs: [x, w], strides: $stride, pads: $((window - 1) / 2), groups: $groups}]
