# A training step of ResNet-50 (He et al., 2016), version 1.5. Each block is recomputed from its
# input. Graphcore's MLPerf 1.0 run on 16 chips had these settings, but a batch of 20.
params: {batch: 8}
run: {replicas: 16, partials: half, memory_proportion: 0.15}
train: {loss: loss, optimizer: momentum, accumulation: 6, recompute: calls}
tensors:
  image: {shape: [$batch, 3, 224, 224], dtype: half}
  labels: {shape: [$batch], dtype: int, location: host}
  classes_w: {shape: [2048, 1000], dtype: half, weight: true}
ops:
  - {name: stem, op: call, file: resnet/normed_stem.yaml, inputs: {x: image}}

  - {name: enter2, op: call, file: resnet/normed_entry.yaml, inputs: {x: stem}, params: {in: 64, width: 64, stride: 1}}
  - {name: stage2, op: call, file: resnet/normed_block.yaml, inputs: {x: enter2}, params: {width: 64}, repeat: 2}
  - {name: enter3, op: call, file: resnet/normed_entry.yaml, inputs: {x: stage2}, params: {in: 256, width: 128}}
  - {name: stage3, op: call, file: resnet/normed_block.yaml, inputs: {x: enter3}, params: {width: 128}, repeat: 3}
  - {name: enter4, op: call, file: resnet/normed_entry.yaml, inputs: {x: stage3}, params: {in: 512, width: 256}}
  - {name: stage4, op: call, file: resnet/normed_block.yaml, inputs: {x: enter4}, params: {width: 256}, repeat: 5}
  - {name: enter5, op: call, file: resnet/normed_entry.yaml, inputs: {x: stage4}, params: {in: 1024, width: 512}}
  - {name: stage5, op: call, file: resnet/normed_block.yaml, inputs: {x: enter5}, params: {width: 512}, repeat: 2}

  - {name: mean, op: avg_pool, inputs: [stage5], kernel: 7}
  - {name: features, op: reshape, inputs: [mean], shape: [$batch, 2048]}
  - {name: logits, op: matmul, inputs: [features, classes_w]}
  - {name: loss, op: cross_entropy, inputs: [logits, labels]}
