# What does each step from the machine `hbm` cost in area, and gain for BERT and for decoding?
# docs/worked_studies.md walks through it.
sweep:
  work:
    - {label: BERT, workload: ../bert.yaml, params.seq: 512}
    - {label: decoding, workload: ../llama2_7b.json, params.batch: 8, params.vocabulary: 8000,
       params.weights: remote, params.cache: remote}
  step:
    - {label: gc200, machine: gc200}
    - {label: hbm, machine: hbm}
    - {label: twice the tiles, machine: hbm, machine.tiles: 2784}
    - {label: twice the memory, machine: hbm, machine.tile.memory: 1248 KiB}
    - {label: twice the matrix units, machine: hbm, machine.tile.amp_units: 32}
    - {label: twice the ports, machine: hbm, machine.tile.load_bytes: 16, machine.tile.store_bytes: 16}
    - {label: twice the datapath, machine: hbm, machine.tile.amp_units: 32, machine.tile.vector_bytes: 16,
       machine.tile.load_bytes: 16, machine.tile.store_bytes: 16}
    - {label: twice the exchange, machine: hbm, machine.exchange.bytes_per_cycle: 8}
    - {label: twice the HBM, machine: hbm, machine.remote.bandwidth: 3200 GB/s}
