# Convolutions with fewer than 16 input channels to a group on a GC2, under SDK 1.0.49.
# One more is left out: ResNeXt's Conv2_2 at batch 128 does not fit here, since its groups of two inputs are padded.
measurements:
  source: Jia et al., arXiv 1912.03413
workload: cases/gc2/conv.yaml
sweep:
  case: {file: cases/gc2/conv_thin.csv}
tolerance: 0.66
