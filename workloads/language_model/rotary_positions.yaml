# Leaves x alone. `turns` is [2, tokens, head_size]: the cosines, and then the sines with the signs
# that rotation.yaml needs. Feature i and its partner turn by the position over base^(2i / head_size).
params: {batch: 1, tokens: 1, length: 1, width: 1, head_size: 2, base: 10000, dtype: half}
tensors:
  x: {}
  places: {}
  pairs: {shape: [$(head_size / 2)], data: ramp, weight: true}
  ratio: {shape: [], data: $(base ^ (-2 / head_size)), weight: true}
  minus_one: {shape: [], data: -1, weight: true}
ops:
  - {name: y, op: reshape, inputs: [x], shape: [-1, $width]}
  - {name: rates, op: pow, inputs: [ratio, pairs]}
  - {name: real, op: cast, inputs: [places], dtype: float}
  - {name: column, op: reshape, inputs: [real], shape: [1, $tokens, 1]}
  - {name: angles, op: mul, inputs: [column, rates]}
  - {name: opposite, op: mul, inputs: [angles, minus_one]}
  - {name: signed, op: concat, inputs: [opposite, angles], axis: 2}
  - {name: cosines, op: cos, inputs: [signed]}
  - {name: sines, op: sin, inputs: [signed]}
  - {name: both, op: concat, inputs: [cosines, sines]}
  - {name: turns, op: cast, inputs: [both], dtype: $dtype}
outputs: [y, turns]
