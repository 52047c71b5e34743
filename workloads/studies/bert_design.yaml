# Would BERT-base gain most from a wider exchange, more memory on each tile, or more matrix units?
workload: ../bert.yaml
machine: gc200
sweep:
  params.seq: 512
  machine.tile.memory: [192 KiB, 208 KiB, 240 KiB, 312 KiB, 624 KiB]
  machine.tile.amp_units: [16, 32]
  machine.exchange.bytes_per_cycle: [4, 8, 16]
columns:
  tflops: $(flops / seconds / 1e12)
