# One word for each of some tiles, from the host to GC2s.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [host.latency, gateway.packet_cycles]
workload: cases/gc2/host.yaml
sweep:
  case: {file: cases/gc2/host_latency.csv}
tolerance: 0.01
