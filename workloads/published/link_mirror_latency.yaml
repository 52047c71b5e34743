# One word from every tile of several GC2s to the chips' mirror images.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [link.return_packet_time]
workload: cases/gc2/ladder.yaml
sweep:
  ops.y.pattern: mirror
  case: {file: cases/gc2/link_mirror_latency.csv}
tolerance: 0.23
