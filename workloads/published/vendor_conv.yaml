# The three passes of convolutions of five networks, in Graphcore's IPU Model of SDK 2.0.
measurements:
  origin: vendor_model
  source: graphcore/poplibs at f7a1b1f, tests/benchmark_results.csv
machine: gc200
workload: cases/conv_passes.yaml
sweep:
  case: {file: cases/vendor_conv.csv}
tolerance: 0.1
