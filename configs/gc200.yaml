# Graphcore Colossus Mk2 GC200, as in an IPU-M2000. It gives every key, and the others extend it.
# Each figure says how firm it is and names its source; docs/machines.md explains both.
name: gc200
chips: 1                     # assumed: one chip, unless the workload needs more
tiles: 1472                  # documented: COOKBOOK
clock: 1330 MHz              # inferred: the profiles in EXAMPLES; SPMM states 1325 MHz
tile:
  memory: 624 KiB            # documented: COOKBOOK
  workers: 6                 # documented: ASSEMBLY
  pipeline_depth: 6          # inferred: ASSEMBLY; a worker issues once in six clocks, even when it is alone
  load_bytes: 8              # documented: POPLIBS, whose reduction loops load 64 bits a cycle
  store_bytes: 8             # documented: POPLIBS
  vector_bytes: 8            # documented: POPLIBS; BYTEML's vector peak is the accumulating rate
  launch_cycles: 7           # fitted: with the local sync, the 13 cycles by which TESSELLATE's vertex exceeds POPLIBS's count
  vertex_launch_cycles: 6    # inferred: ASSEMBLY; the supervisor issues once in a round of six slots
  local_sync_cycles: 6       # inferred: ASSEMBLY; one round of the slots
  amp_units: 16              # documented: TESSELLATE
  amp_macs:
    half_half: 4             # measured: TESSELLATE, on Bow; documented in POD64
    half_float: 2            # inferred: POPLIBS has only an 8-unit kernel for this case
    float_float: 1           # inferred: POD64's peak rate over tiles and clock
    fp8_half: 0              # documented: BYTEML gives fp8 for the C600 only
  exp_cycles:
    float: 3                 # documented: POPLIBS's estimators
    half: 2                  # documented: POPLIBS's estimators
  log_cycles:
    float: 6                 # documented: POPLIBS's estimators
    half: 2                  # documented: POPLIBS's estimators
  divide_cycles:
    float: 3                 # documented: ISA
    half: 6                  # inferred: POPLIBS divides halves as floats
  sqrt_cycles:
    float: 5                 # documented: ISA
    half: 10                 # inferred: POPLIBS takes the roots of halves as floats
  tanh_cycles:
    float: 5                 # documented: ISA
    half: 1                  # inferred: POPLIBS's estimators
exchange:
  bytes_per_cycle: 4         # inferred: STACK, on the C600; measured on the GC2
  tiles_per_bus: 2           # documented: POPLIBS; measured by STACK
  shortest_run: 64 B         # assumed: below this, an instruction per run would be over an eighth of the data
  columns: 16                # assumed: as on the GC2
  tiles_per_group: 4         # inferred: STACK's 23 rows of 64 tiles, in 16 columns
  base_latency: 52           # inferred: STACK's receive pipeline, 52 + 2 cycles a row
  group_latency: 2           # inferred: the same
  column_latency: 9          # assumed: as on the GC2
sync:
  cycles: 78                 # fitted: one word on the longest path takes the 238 cycles that STACK measured per exchange
  global_cycles: 600         # inferred: STACK, which attributes it to Poplar, for the C600
  card_latency: 28 ns        # assumed: as on the GC2; POPLIBS's test model has 30
library:
  copy_entry: 37             # fitted: a call with one descriptor takes the 288 cycles that STACK measured
  reduction_slowdown: 1      # documented: POPLIBS's kernels run at the units' rates
  reduction_cycles: 0        # documented: POPLIBS's estimators have no such cost
overhead:
  stack: 3168 B              # documented: TENSORFLOW's sample report, for the GC2
  vertex_code: 400 B         # assumed: 50 bundles of 8 bytes
  control_code: 12 B         # assumed: three supervisor instructions
  exchange_code: 8 B         # assumed: two instructions
host:
  bandwidth: 5.5 GB/s        # documented: EXAMPLES, as a working figure
  gateway_bandwidth: 11 GB/s # assumed: twice a chip's, much as on the GC2, and within the gateway's 100 Gb/s adapter
  latency: 8.81 us           # assumed: as on the GC2
  buffer_time: 52 us         # fitted: with the latency, the 81,000 cycles that a stream copy waits in EXAMPLES's profile
  largest_transfer: 128 MiB  # assumed: as for remote memory
remote:
  attached: false            # documented: COOKBOOK; the memory lies behind the gateway
  bandwidth: 7.1 GB/s        # fitted: SPARQ's largest transfers, on Bow
  gateway_bandwidth: 14.2 GB/s  # assumed: twice a chip's; EXAMPLES's Llama 2 run needs at least 11.3
  latency: 8 us              # fitted: SPARQ's smallest transfers, on Bow
  largest_transfer: 128 MiB  # documented: COOKBOOK
gateway:
  chips: 4                   # documented: four chips and one gateway make an IPU-M2000
  duplex: full               # assumed: as PCIe is
  packet_in: 1 KiB           # inferred: STACK, on the C600
  packet_out: 256 B          # inferred: the same
  packet_cycles: 18          # inferred: the same, for packets from a tile
  link_bandwidth: 25 GB/s    # documented: BOW2000, two links of 100 Gb/s
  link_latency: 2 us         # assumed: a quarter of remote memory's, which also passes a gateway and back
link:
  bandwidth: 32 GB/s         # assumed: the GC2's nominal 64 GB/s for both directions
  latency: 132 ns            # assumed: as on the GC2
  topology: ladder           # assumed: as on the GC2
  domain_chips: 64           # documented: POD64
  rung_width: 2              # assumed: as on the GC2
  rung_extra_latency: 70 ns  # assumed: as on the GC2
  packet_time: 1.55 ns       # assumed: as on the GC2
  turning_packet_time: 0 ns  # assumed: no slower, since the GC2's delay has no known cause
  return_packet_time: 0 ns   # assumed: the same
area:                        # Calibrated to the die's 823 mm2 (EENEWS). docs/energy.md has the method.
  known: true                # documented: EENEWS
  sram_mib: 0.45039 mm2      # inferred: LUXX and REALLM, at second hand; 404 mm2 for 897 MiB
  matrix_mac: 1141.09 um2    # assumed: half of REALLM's 215 mm2 of tile logic; 35% to 85% is plausible
  tile: 36515 um2            # assumed: half of the other tile logic
  vector_byte: 3042.91 um2   # assumed: a third of it
  worker: 2028.61 um2        # assumed: a sixth of it
  crosspoint: 11.53785 um2   # assumed: 100 mm2, half of what remains of the die
  link_gb_per_s: 1.625 mm2   # assumed: 52 mm2, half of the rest
  attached_gb_per_s: 25000 um2  # assumed: about 11 mm2 for the interface of one HBM2E stack of 450 GB/s
  fixed: 52 mm2              # assumed: the other half of the rest
  largest_die: 860 mm2       # assumed: about the largest that can be printed
energy:                      # Calibrated to the idle and rated powers, and not validated.
  known: true                # documented: EENEWS
  voltage: 1                 # assumed: the GC200 is the reference
  voltage_clock: 1330 MHz    # inferred: as the clock
  leakage: 24 W              # assumed: half of the 48 W that POWERTEST measured at rest
  clock_power: 24 W          # assumed: the other half
  rating: 300 W              # documented: EENEWS
  flop:
    half_half: 0.6 pJ        # inferred: 60% (ANANDTECH) of the 252 W above idle, at 250 TFLOP/s
    half_float: 0.86 pJ      # inferred: that, by the ratio of LESSONS's multiply and add
    float_float: 2 pJ        # inferred: the same
    fp8_half: 0.3 pJ         # assumed: half of a half flop
  sram_byte: 1.2 pJ          # inferred: 30% (ANANDTECH), at 32 B for 128 flops; LESSONS has 1.06 to 1.75
  sram_exponent: 0.14        # inferred: LESSONS's slope from 32 KB to 1 MB
  bundle_bytes: 8 B          # documented: ASSEMBLY; two instructions of 32 bits
  sent_byte: 3 pJ            # inferred: weakly, from ANANDTECH's 10%; the even split is assumed
  received_byte: 3 pJ        # inferred: the same
  link_byte: 40 pJ           # assumed: 5 pJ a bit, among figures quoted for PCIe
  host_byte: 40 pJ           # assumed: the same
  remote_byte: 200 pJ        # inferred: LESSONS's 162 for DDR4's interface, and a link
  attached_byte: 44 pJ       # inferred: LESSONS's HBM2, the interface alone; GDDR6 has 52
  reference:
    clock: 1330 MHz          # inferred: as the clock
    tile_memory: 624 KiB     # documented: COOKBOOK
    area: 823 mm2            # documented: EENEWS
