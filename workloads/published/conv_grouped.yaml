# Grouped convolutions of ResNeXt on a GC2, under SDK 1.0.49.
measurements:
  source: Jia et al., arXiv 1912.03413
workload: cases/gc2/conv.yaml
sweep:
  case: {file: cases/gc2/conv_grouped.csv}
tolerance: 0.18
