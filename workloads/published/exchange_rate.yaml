# Long messages on one GC2. Where the source gives no size, they have 100 KiB.
measurements:
  source: Jia et al., arXiv 1912.03413
machine: gc2
workload:
  ops: [{name: y, op: exchange}]
sweep:
  case: {file: cases/gc2/exchange_rate.csv}
tolerance: 0.11
