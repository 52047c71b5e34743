# Reductions from BERT and ResNet-50, as Graphcore benchmarks them: the reduce_op rows of
# tests/benchmark_results.csv in github.com/graphcore/poplibs, at commit f7a1b1f.
# Graphcore runs bert_0 and bert_2 on 1,024 tiles, which divide them evenly. On all 1,472, tiles end
# inside the reduced runs, and bert_2 takes 2.5 times as long.
machine: gc200
tensors:
  bert_0_in: {shape: [16, 4, 16, 32, 8], dtype: half, mapping: linear}
  bert_2_in: {shape: [16, 256, 8, 4], dtype: half, mapping: linear}
  bert_4_in: {shape: [128, 16, 8, 16], dtype: half, mapping: linear}
  resnet50_bm128_in: {shape: [4, 3136, 8], dtype: half, mapping: linear}
  resnet50_bm64_in: {shape: [4, 6272, 8], dtype: half, mapping: linear}
ops:
  - {name: bert_0, op: reduce, inputs: [bert_0_in], fn: max, dims: [1, 3]}
  - {name: bert_2, op: reduce, inputs: [bert_2_in], fn: add, dims: [1, 3]}
  - {name: bert_4, op: reduce, inputs: [bert_4_in], fn: add, dims: [0, 2]}
  - {name: resnet50_bm128, op: reduce, inputs: [resnet50_bm128_in], fn: add, dims: [1]}
  - {name: resnet50_bm64, op: reduce, inputs: [resnet50_bm64_in], fn: add, dims: [1]}
outputs: [bert_0, bert_2, bert_4, resnet50_bm128, resnet50_bm64]
