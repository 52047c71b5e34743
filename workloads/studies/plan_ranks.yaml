# Does the dense planner pick the plan that runs fastest? For tilesim validate.
workload:
  params: {m: 1024, k: 1024, n: 1024}
  tensors: {a: {shape: [$m, $k], dtype: half}, b: {shape: [$k, $n], dtype: half}}
  ops: [{name: y, op: matmul, inputs: [a, b]}]
sweep:
  shape:
    - {label: square}
    - {label: decode, params.m: 8, params.k: 4096, params.n: 4096}
    - {label: feed-forward, params.m: 128, params.k: 768, params.n: 3072}
    - {label: deep, params.m: 256, params.k: 16384, params.n: 256}
  ops.y.plan_rank: [0, 1, 2, 3, 4, 5, 6, 7]
