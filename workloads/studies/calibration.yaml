# An example for tilesim calibrate. The figures are made up: each is the simulated one of a machine
# with syncs of 300 cycles and an exchange of 8 bytes a cycle, moved by up to 2%.
workload:
  params: {size: 4}
  ops: [{name: shuffle, op: exchange, pattern: permutation, bytes: $size}]
machine: {extends: gc200, tiles: 64}
sweep:
  case:
    - {params.size: 8, measured.cycles: 420}
    - {params.size: 64, measured.cycles: 415}
    - {params.size: 256, measured.cycles: 456}
    - {params.size: 1024, measured.cycles: 538}
    - {params.size: 4096, measured.cycles: 941}
    - {params.size: 16384, measured.cycles: 2451}
