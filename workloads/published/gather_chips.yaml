# All the tiles of some GC2s send to one.
measurements:
  source: Jia et al., arXiv 1912.03413
workload: cases/gc2/ladder.yaml
sweep:
  ops.y.pattern: gather
  case: {file: cases/gc2/gather_chips.csv}
tolerance: 0.05
