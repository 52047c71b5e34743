# One query for each of 32 heads, against keys and values that lie linearly in tile memory.
measurements:
  source: >-
    graphcore-research/llm-inference-research at c9ea805,
    2023-sparse-attention/rmoe-84-paper/benchmarks.json
machine: bow
workload:
  params: {batch: 1, seq: 1024, groups: $(32 * batch)}
  tensors:
    q: {shape: [$groups, 1, 128], dtype: half, mapping: linear}
    k: {shape: [$groups, $seq, 128], dtype: half, mapping: linear}
    v: {shape: [$groups, 128, $seq], dtype: half, mapping: linear}
    scale: {shape: [1], dtype: half, mapping: linear}
  ops:
    - {name: scores, op: matmul, inputs: [q, k], transpose_b: true}
    - {name: scaled, op: mul, inputs: [scores, scale]}
    - {name: shares, op: softmax, inputs: [scaled]}
    - {name: y, op: matmul, inputs: [shares, v], transpose_b: true}
sweep:
  case:
    - {params.batch: 1, params.seq: 1024, measured.seconds: 20.8178 us}
    - {params.batch: 1, params.seq: 8192, measured.seconds: 72.0728 us}
    - {params.batch: 4, params.seq: 2048, measured.seconds: 82.4393 us}
tolerance: 0.42
