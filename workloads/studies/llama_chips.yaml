# How many tokens a second does Llama 2 7B decode on so many chips, and how should they share it?
workload: ../llama2_7b.json
machine: gc200
sweep:
  params.context: 256
  params.weights: [chip, remote]
  split:
    - {label: one chip}
    - {label: tensor, params.tensor_parallel: 4}
    - {label: tensor, params.tensor_parallel: 16}
    - {label: tensor, params.tensor_parallel: 32}
    - {label: tensor direct, params.tensor_parallel: 32, params.method: direct}
    - {label: pipeline, run.place: stages, run.chips_per_replica: 4}
    - {label: pipeline, run.place: stages, run.chips_per_replica: 16}
    - {label: pipeline, run.place: stages, run.chips_per_replica: 32}
    - {label: both, params.tensor_parallel: 4, run.place: stages, run.chips_per_replica: 8}
columns:
  chips: $(machine.chips)
  tokens_a_second: $(tokens.per_second)
  # Each stage of a pipeline holds one request, and they share that rate.
  ms_a_token: $(1000 * machine.chips / params.tensor_parallel / tokens.per_second)
