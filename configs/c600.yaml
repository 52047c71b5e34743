# Graphcore C600 card: the GC200's architecture with fp8, and without remote memory.
extends: gc200
name: c600
clock: 1500 MHz              # inferred: STACK; agrees with BYTEML's peak rates
tile:
  amp_macs:
    fp8_half: 8              # documented: BYTEML, 560 TFLOP/s
host:
  bandwidth: 15.75 GB/s      # inferred: BYTEML; the nominal rate of one PCIe Gen4 x8 interface
gateway:
  chips: 1                   # documented: C600 is a card of one chip
remote:
  bandwidth: 0 B/s           # documented: C600 has no memory off the chip
link:
  bandwidth: 16 GB/s         # documented: BYTEML, 64 GB/s each way over four links
area:
  link_gb_per_s: 3.25 mm2    # assumed: the GC200's die, although its links are slower
energy:
  voltage: 1                 # assumed: the GC200's, since none is published
  rating: 185 W              # documented: C600, for the whole card
