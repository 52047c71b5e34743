# Graphcore Bow, as in a Bow-2000: the GC200's architecture at a higher clock.
extends: gc200
name: bow
clock: 1850 MHz              # measured: TESSELLATE, SPARQ
energy:
  voltage: 0.95              # inferred: SPECTRUM's gain of up to 16% in work per joule
  rating: 340 W              # inferred: the GC200's, by the ratio of the two machines' power caps
