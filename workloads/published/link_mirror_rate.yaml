# Long messages from every tile of several GC2s. The source calls their destinations random, but
# its rates are those of each chip sending to its mirror image.
measurements:
  source: Jia et al., arXiv 1912.03413
workload: cases/gc2/ladder.yaml
sweep:
  ops.y.pattern: mirror
  case: {file: cases/gc2/link_mirror_rate.csv}
tolerance: 0.02
