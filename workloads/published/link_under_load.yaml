# One word from every tile of a GC2 to another chip, with its sync.
measurements:
  source: Jia et al., arXiv 1912.03413, at second hand through two public reading notes
workload: cases/link.yaml
sweep:
  case: {file: cases/link_under_load.csv}
tolerance: 0.8
