# The latency and the rate of a GC2's link to the next card.
measurements:
  source: Jia et al., arXiv 1912.03413, at second hand through two public reading notes
  fitted: [sync.global_cycles, link.bandwidth]
workload: cases/link.yaml
sweep:
  case: {file: cases/link_between_cards.csv}
tolerance: 0.01
