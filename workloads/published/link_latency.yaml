# One word between two idle GC2s, with its sync.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [sync.global_cycles, sync.card_latency, link.latency, link.rung_extra_latency]
workload: cases/gc2/link.yaml
sweep:
  case: {file: cases/gc2/link_latency.csv}
tolerance: 0.025
