# Which chip classifies the most images a second, within 20 µs, with 128 MiB of memory and half
# of the GC200's matrix units?
workload: ../mlp.yaml
machine: gc200
sweep:
  machine.tiles: [184, 368, 736, 1104, 1472]
  machine.tile.memory: [64 KiB, 156 KiB, 312 KiB, 624 KiB]
  machine.tile.amp_units: [8, 16, 32]
  machine.exchange.bytes_per_cycle: [4, 8]
  params.batch: [64, 128, 256, 512, 1024]
  run.partials: [half, float]
columns:
  units: $(machine.tiles * machine.tile.amp_units)
  mebibytes: $(machine.tiles * machine.tile.memory / 2^20)
maximize: $(batch / seconds)
subject_to:
  - $(units <= 11776)
  - $(mebibytes <= 128)
  - $(seconds <= 20e-6)
