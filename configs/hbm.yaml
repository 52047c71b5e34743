# An example, and no real chip: a GC200 that gives up some tiles for four stacks of HBM.
extends: gc200
name: hbm
tiles: 1392                  # assumed: 80 tiles fewer, which pays for the memory's interface
remote:
  attached: true             # assumed: each chip has its own stacks
  bandwidth: 1600 GB/s       # assumed: four stacks of HBM2E, at 400 GB/s each
  latency: 200 ns            # assumed: an access, its controller and the way across the chip
  largest_transfer: 1 GiB    # assumed: more than the chip holds, so that nothing is cut
area:
  attached_gb_per_s: 25000 um2  # assumed: 10 mm2 for the interface of each stack; the stacks lie beside the die
energy:
  attached_byte: 44 pJ       # inferred: LESSONS's HBM2, the interface alone
