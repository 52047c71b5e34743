# Graphcore Colossus Mk1 GC2, as on a C2 card. What is not given here is as on the GC200.
extends: gc200
name: gc2
tiles: 1216                  # documented: TENSORFLOW
clock: 1600 MHz              # documented: TENSORFLOW
tile:
  memory: 256 KiB            # documented: TENSORFLOW
  amp_units: 8               # inferred: CITADEL, 124.5 TFLOP/s over tiles and clock
  amp_macs:
    half_float: 4            # inferred: CITADEL; the 8-unit kernel has all the units
exchange:
  bytes_per_cycle: 4         # measured: CITADEL, 6.34 GB/s
  columns: 16                # inferred: CITADEL's latency map
  tiles_per_group: 4         # inferred: CITADEL's islands
  base_latency: 59           # measured: CITADEL
  group_latency: 2           # measured: CITADEL, 95 cycles at a column's end
  column_latency: 9          # fitted: CITADEL's worst pair, 157 cycles
sync:
  cycles: 90                 # documented: POPLIBS, as a planner's estimate; agrees with CITADEL's 213 cycles for one word
  global_cycles: 582         # inferred: CITADEL's 524 ns between linked cards, less one hop
host:
  bandwidth: 6 GB/s          # measured: CITADEL
  latency: 8.81 us           # measured: CITADEL, at the least
gateway:
  chips: 1                   # documented: CITADEL; each chip has its own PCIe link
remote:
  bandwidth: 0 B/s           # assumed: none is reported for the C2 card
link:
  bandwidth: 28 GB/s         # measured: CITADEL, one way between cards
  latency: 160 ns            # measured: CITADEL, for each further hop
  topology: ladder           # documented: CITADEL
