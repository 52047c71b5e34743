# How good is a cost model of peak arithmetic plus a fixed overhead for each op?
workload: ../mlp.yaml
machine: {extends: gc200, tiles: 64}
sweep:
  params.batch: [16, 64, 256]
  params.hidden: [128, 512]
own_estimate: $(flops / (machine.tiles * 64) + 8 * 1000)
