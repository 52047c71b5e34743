# A sync and an exchange of single words, on one GC2.
measurements:
  source: Jia et al., arXiv 1912.03413
  fitted: [exchange.column_latency, library.copy_entry]
machine: gc2
workload:
  ops: [{name: y, op: exchange}]
sweep:
  case: {file: cases/gc2/exchange_latency.csv}
tolerance: 0.1
