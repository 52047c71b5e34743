# A stream fills a linearly mapped tensor on each chip, through a callback that does nothing.
machine: {extends: gc2, host: {buffer_time: 0 s}}
params: {tiles: 1, bytes: 4}
tensors: {x: {shape: [$(tiles * bytes / 4)], mapping: {tiles: $tiles}, location: host}}
ops: [{name: y, op: relu, inputs: [x]}]
