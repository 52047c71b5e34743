# ResNet-50 (He et al., 2016) for inference, with each batch norm folded into its convolution. As
# in version 1.5, a stage's stride is in its 3x3 convolution.
params: {batch: 1}
tensors:
  image: {shape: [$batch, 3, 224, 224], dtype: half}
  stem_w: {shape: [64, 3, 7, 7], dtype: half, weight: true}
  stem_b: {shape: [64], dtype: half, weight: true}
  classes_w: {shape: [2048, 1000], dtype: half, weight: true}
  classes_b: {shape: [1000], dtype: half, weight: true}
ops:
  - {name: stem, op: conv, inputs: [image, stem_w, stem_b], strides: 2, pads: 3}
  - {name: stem_relu, op: relu, inputs: [stem]}
  - {name: pool, op: max_pool, inputs: [stem_relu], kernel: 3, strides: 2, pads: 1}

  - {name: enter2, op: call, file: resnet/entry.yaml, inputs: {x: pool}, params: {in: 64, width: 64, stride: 1}}
  - {name: stage2, op: call, file: resnet/block.yaml, inputs: {x: enter2}, params: {width: 64}, repeat: 2}
  - {name: enter3, op: call, file: resnet/entry.yaml, inputs: {x: stage2}, params: {in: 256, width: 128}}
  - {name: stage3, op: call, file: resnet/block.yaml, inputs: {x: enter3}, params: {width: 128}, repeat: 3}
  - {name: enter4, op: call, file: resnet/entry.yaml, inputs: {x: stage3}, params: {in: 512, width: 256}}
  - {name: stage4, op: call, file: resnet/block.yaml, inputs: {x: enter4}, params: {width: 256}, repeat: 5}
  - {name: enter5, op: call, file: resnet/entry.yaml, inputs: {x: stage4}, params: {in: 1024, width: 512}}
  - {name: stage5, op: call, file: resnet/block.yaml, inputs: {x: enter5}, params: {width: 512}, repeat: 2}

  - {name: mean, op: avg_pool, inputs: [stage5], kernel: 7}
  - {name: features, op: reshape, inputs: [mean], shape: [$batch, 2048]}
  - {name: scores, op: matmul, inputs: [features, classes_w]}
  - {name: logits, op: add, inputs: [scores, classes_b]}
