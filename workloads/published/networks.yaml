# Inference of whole networks under Graphcore's PopRT, each with its published options. The cycles are
# of one batch at 1.5 GHz. The runs use the compute tiles alone, and leave out the host, which adds about 1%.
measurements:
  source: >-
    bytedance/ByteMLPerf at 0517056 (ResNet-50 at batch 4); graphcore/PopRT at 7487d65, benchmarks;
    osmarks/ipu-stack at 3b2cc3f, docs/SDK_ONNX_PROFILE_ANALYSIS.md (the ViT of 27 blocks)
machine: c600
sweep:
  run.partials: half
  run.stable_norm: false  # The library takes both moments in one reduction.
  network:
    - label: ResNet-50, batch 4
      workload: ../resnet50.yaml
      params.batch: 4
      machine.tiles: 1408
      measured.cycles: 849618
    - label: ResNet-50, batch 80
      workload: ../resnet50.yaml
      params.batch: 80
      machine.tiles: 1440
      measured.cycles: 7721387
    - &tuned_bert
      label: BERT-base, batch 16
      workload: cases/transformer/bert.yaml
      run.memory_proportion: 0.4
      run.wide_weight_loads: true
      run.fast_reduce: true
      run.staged_reduce: false
      measured.cycles: 4982137
    - <<: *tuned_bert  # That its norms and GELU ran in float is inferred.
      label: BERT-base, batch 128
      params.batch: 128
      params.precision: float
      measured.cycles: 33852318
    - label: ViT-B/16, batch 32
      workload: cases/transformer/vit.yaml
      machine.tiles: 1440
      run.memory_proportion: 1
      run.wide_weight_loads: true
      run.fast_reduce: true
      run.stable_softmax: false
      measured.cycles: 15438833
    - label: ViT of 27 blocks, fp8 weights  # Its options are not published, so it has the defaults.
      workload: cases/transformer/vit.yaml
      params.batch: 1
      params.tokens: 729
      params.patch: 14
      params.blocks: 27
      params.width: 1152
      params.heads: 16
      params.hidden: 4304
      params.weights: fp8
      measured.cycles: 15987659
tolerance: 0.1
