# How many tiles should fetch slices while the others compute, and in which order?
workload: ../serialised_layer.yaml
machine: gc200
sweep:
  run.batch_serialization.schedule: [isomorphic, overlap_on_io, overlap_on_compute]
  run.io_tiles: [0, 32, 64, 128, 256]
columns:
  hidden: $(io.hidden_cycles / io.cycles)
