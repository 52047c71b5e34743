# Bytes from each of some tiles to their like on another chip, on a ladder of eight C2 cards.
# Chips i and 15 - i share card i.
machine: {extends: gc2, chips: 16}
params: {from: 0, to: 1, tiles: 1, bytes: 4}
tensors: {x: {shape: [$(tiles * bytes / 4)], mapping: {tiles: $tiles}}}
ops:
  - {name: sent, op: relu, inputs: [x], chip: $from}
  - {name: received, op: relu, inputs: [sent], chip: $to}
