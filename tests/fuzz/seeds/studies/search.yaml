workload: {params: {n: 1}, ops: [{name: y, op: exchange, pattern: gather, bytes: $n}]}
machine: gc200
sweep:
  machine.tiles: [2, 4]
  memory: [{machine.tile.memory: 64 KiB, label: small}, {machine.tile.memory: 1 MiB}]
  params.n: [4, 8]
columns: {bytes: $(machine.tiles * machine.tile.memory)}
maximize: $(n / seconds)
subject_to: [$(area.mm2 <= 800 && bytes > 2^10), $(cycles != 0)]
own_estimate: $(ceil(n / 4))
