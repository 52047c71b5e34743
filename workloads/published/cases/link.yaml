# Floats from chip 0 to another, on a ladder of eight C2 cards. Chip 15 shares chip 0's card, chip 1
# is its neighbour on the next card, chip 14 is that card's other chip, and chip 8 is furthest.
machine: {extends: gc2, chips: 16}
params: {floats: 1, tiles: 1, to: 1}
tensors: {x: {shape: [$floats], mapping: {tiles: $tiles}}}
ops:
  - {name: sent, op: relu, inputs: [x], chip: 0}
  - {name: received, op: relu, inputs: [sent], chip: $to}
