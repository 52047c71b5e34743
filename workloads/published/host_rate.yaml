# Long transfers from the host to GC2s.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [host.bandwidth, host.gateway_bandwidth]
workload: cases/gc2/host.yaml
sweep:
  case: {file: cases/gc2/host_rate.csv}
tolerance: 0.02
