# One word from every tile of a GC2 to another chip, with its sync.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [link.packet_time, link.turning_packet_time]
workload: cases/gc2/link.yaml
sweep:
  case: {file: cases/gc2/link_under_load.csv}
tolerance: 0.02
