# One matrix-unit vertex, rows x 16 by 16 x 16, by the tile's cycle counter. The source gives a
# whole chip's TFLOP/s, which the table has turned back into cycles.
measurements:
  source: graphcore-research/tessellate-ipu at 3ab241f, notebooks/IPU Peak Flops.ipynb
  fitted: [tile.launch_cycles]
machine: {extends: bow, tiles: 1}
workload: cases/product.yaml
sweep:
  params.k: 16
  params.n: 16
  case: {file: cases/amp_vertex.csv}
tolerance: 0.005
