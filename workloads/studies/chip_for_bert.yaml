# Which chip of a GC200's area runs BERT-base quickest? docs/worked_studies.md walks through it.
# The machine's axes are those of chip_for_decoding.yaml.
workload: ../bert.yaml
machine: hbm
sweep:
  params.seq: 512
  machine.tiles: [512, 576, 640, 704, 768, 832, 896, 960, 1024, 1088, 1152, 1216, 1280, 1344, 1408,
                  1472, 1536, 1600, 1664, 1728, 1792, 1856, 1920, 1984, 2048]
  machine.tile.memory: [156 KiB, 208 KiB, 312 KiB, 416 KiB, 624 KiB, 832 KiB]
  # Matrix units are no quicker than the ports that feed them. Ports take no area in the model, so
  # the vector unit, which does, widens with them.
  datapath:
    - {machine.tile.amp_units: 16, machine.tile.load_bytes: 8, machine.tile.store_bytes: 8, machine.tile.vector_bytes: 8}
    - {machine.tile.amp_units: 32, machine.tile.load_bytes: 16, machine.tile.store_bytes: 16, machine.tile.vector_bytes: 16}
    - {machine.tile.amp_units: 64, machine.tile.load_bytes: 32, machine.tile.store_bytes: 32, machine.tile.vector_bytes: 32}
  machine.exchange.bytes_per_cycle: [4, 8, 16]
  # Up to eight stacks of HBM2E. The model charges their area, but not their length of the die's edge.
  machine.remote.bandwidth: [0 GB/s, 800 GB/s, 1600 GB/s, 3200 GB/s]
minimize: $(cycles)
subject_to:
  - $(area.mm2 <= 823)
