# The main compute set of PopLibs's products in a vision transformer, on its slowest tile.
measurements:
  source: osmarks/ipu-stack at 3b2cc3f, docs/SDK_ONNX_PROFILE_ANALYSIS.md
machine: c600
workload: cases/product.yaml
sweep:
  run.cost_model: vendor  # One phase's time follows the plan, so this takes the plan that PopLibs would.
  case: {file: cases/multiply_step.csv}
tolerance: 0.04
