# Attention for one query, whose keys and values come from remote memory in chunks, with no overlap.
# A step loads one chunk and multiplies it.
measurements:
  source: >-
    graphcore-research/llm-inference-research at c9ea805,
    2023-sparse-attention/rmoe-84-paper/benchmarks.json
  fitted: [remote.bandwidth, remote.latency]
machine: bow
workload:
  params: {batch: 1, groups: $(32 * batch)}
  tensors:
    q: {shape: [$groups, 1, 128], dtype: half, mapping: linear}
    k: {shape: [$groups, 128, 128], dtype: half, mapping: linear, location: remote}
  ops: [{name: y, op: matmul, inputs: [q, k]}]
sweep:
  case: {file: cases/remote_stream.csv}
tolerance: 0.01
