# A sync and an exchange of one word.
measurements:
  source: Jia et al., arXiv 1912.03413, at second hand through two public reading notes
machine: gc2
workload:
  ops: [{name: y, op: exchange}]
sweep:
  case:
    - {label: one pair, ops.y.messages: [{from: 0, to: [300], bytes: 4}], measured.seconds: 133 ns}
    - {label: every tile, ops.y.pattern: permutation, ops.y.bytes: 4, measured.seconds: 165 ns}
    - {label: broadcast, ops.y.pattern: broadcast, ops.y.bytes: 4, measured.seconds: 194 ns}
tolerance: 0.09
