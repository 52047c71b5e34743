# Products, in Graphcore's IPU Model of SDK 2.0.
measurements:
  origin: vendor_model
  source: graphcore/poplibs at f7a1b1f, tests/benchmark_results.csv
machine:
  extends: gc2
  library: {copy_entry: 37, reduction_slowdown: 1, reduction_cycles: 0}  # A later SDK than the gc2's.
  overhead: {stack: 0 B, vertex_code: 0 B}  # The model runs its vertices on the host.
workload: cases/gemm.yaml
sweep:
  run.cost_model: vendor
  case: {file: cases/vendor_gemm_gc2.csv}
tolerance: {cycles: 0.06, memory.total_bytes: 0.15}
