# Long messages between two GC2s. Where the source gives no size, a lone one has 100 KiB and
# each of many 16 KiB.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [link.bandwidth]
workload: cases/gc2/link.yaml
sweep:
  case: {file: cases/gc2/link_rate.csv}
tolerance: 0.02
