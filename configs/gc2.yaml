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
  column_latency: 12         # fitted: CITADEL's single words across columns
sync:
  cycles: 90                 # documented: POPLIBS, as a planner's estimate; agrees with CITADEL's 150 cycles for the nearest word
  global_cycles: 650         # fitted: with the next, and the links' two latencies, CITADEL's idle pairs of chips
  card_latency: 28 ns        # fitted: the same
library:                     # SDK 1.0.49, which is older than the library that the kernels follow
  copy_entry: 20             # fitted: the 198 cycles that the centre's own word adds to CITADEL's scatters
  reduction_slowdown: 2      # fitted: CITADEL's long sums take a cycle for each float
  reduction_cycles: 600      # fitted: CITADEL's short sums
host:
  bandwidth: 5.9 GB/s        # fitted: CITADEL's long transfers to one chip
  gateway_bandwidth: 13.8 GB/s  # fitted: CITADEL's to eight chips
  latency: 8.81 us           # measured: CITADEL, at the least
gateway:
  chips: 4                   # documented: CITADEL; four chips share sixteen PCIe lanes
  packet_cycles: 0           # measured: CITADEL; words for many tiles take only their bytes' time
remote:
  bandwidth: 0 B/s           # assumed: none is reported for the C2 card
link:
  bandwidth: 27.7 GB/s       # measured: CITADEL, one way between cards
  latency: 132 ns            # fitted: CITADEL's idle pairs of chips
  topology: ladder           # documented: CITADEL
  rung_width: 2              # documented: CITADEL; a third link serves routes that turn
  rung_extra_latency: 70 ns  # fitted: CITADEL's idle pairs of chips
  packet_time: 1.55 ns       # fitted: CITADEL's word from every tile to one other chip
  turning_packet_time: 4.27 ns  # fitted: the same, on a route that turns
  return_packet_time: 2.95 ns   # fitted: the same, both ways across a card
area:
  known: false               # assumed: no figure of the 7 nm chips holds for this one, of 16 nm
energy:
  known: false               # assumed: the same
