# Training runs under Graphcore's own stacks. The cycles are of one step: its samples over the
# published throughput, at 1.33 GHz on a GC200 and 1.85 GHz on a Bow.
measurements:
  source: >-
    mlcommons/training_results_v1.0 at 50619b5 (BERT-large at 512 tokens, ResNet-50); Graphcore's
    performance results, with the settings in graphcore/examples at c0239af and 187775b (BERT at 128
    tokens); FZJ-JSC/CARAML at 59cba3e (GPT-2)
machine: gc200
sweep:
  network:
    - label: BERT-large, 512 tokens  # Its rows are packed with about two sequences each.
      workload: ../bert_pretraining.yaml
      params.batch: 2
      params.tokens: 512
      params.masked: 76
      train.accumulation: 192
      measured.step_cycles: 2877721000
    - label: BERT-large, 128 tokens
      workload: ../bert_pretraining.yaml
      machine: bow
      measured.step_cycles: 23410233636
    - label: BERT-base, 128 tokens
      workload: cases/training/bert_base.yaml
      machine: bow
      measured.step_cycles: 7396839729
    - label: GPT-2 small
      workload: cases/training/gpt2.yaml
      measured.step_cycles: 3713584556
    - label: ResNet-50
      workload: ../resnet50_training.yaml
      params.batch: 20
      # It fitted on silicon, but here needs 108% of a tile. So it has larger tiles, of which the
      # plans may take as many bytes as before.
      machine.tile.memory: 780 KiB
      run.memory_proportion: 0.12
      measured.step_cycles: 92807400
tolerance: 0.18
