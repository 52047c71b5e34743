# Raw traffic on the exchange fabric: each op is one sync and one exchange.
ops:
  - {name: one_word, op: exchange, messages: [{from: 0, to: [300], bytes: 4}]}
  - {name: broadcast, op: exchange, pattern: broadcast, bytes: 4 KiB}
  - {name: gather, op: exchange, pattern: gather, bytes: 64}
  - {name: scatter, op: exchange, pattern: scatter, bytes: 64}
  - {name: permutation, op: exchange, pattern: permutation, bytes: 4 KiB}
  - {name: all_to_all, op: exchange, pattern: all_to_all, bytes: 64, tiles: 256}
