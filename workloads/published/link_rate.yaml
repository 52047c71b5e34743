# The rates of long messages between GC2s, as the cycles of one such message.
measurements:
  source: Jia et al., arXiv 1912.03413, at second hand through two public reading notes
workload: cases/link.yaml
sweep:
  case: {file: cases/link_rate.csv}
tolerance: 0.38
