# One tile sends the same bytes to all the tiles of some GC2s.
measurements:
  source: Jia et al., arXiv 1912.03413
workload: cases/gc2/ladder.yaml
sweep:
  case: {file: cases/gc2/broadcast_chips.csv}
tolerance: 0.12
