# One word between two idle GC2s, with its sync.
measurements:
  source: Jia et al., arXiv 1912.03413, at second hand through two public reading notes
workload: cases/link.yaml
sweep:
  case: {file: cases/link_latency.csv}
tolerance: 0.13
