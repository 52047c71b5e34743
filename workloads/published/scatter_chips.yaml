# One tile sends their own bytes to all the tiles of some GC2s.
measurements:
  source: Jia et al., arXiv 1912.03413
workload: cases/gc2/ladder.yaml
sweep:
  ops.y.pattern: scatter
  case: {file: cases/gc2/scatter_chips.csv}
tolerance: 0.09
