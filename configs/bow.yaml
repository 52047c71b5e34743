# Graphcore Bow, as in a Bow-2000: the GC200's architecture at a higher clock.
extends: gc200
name: bow
clock: 1850 MHz              # measured: TESSELLATE, SPARQ
