# Raw traffic among all the tiles of some chips, on a ladder of eight C2 cards.
machine: {extends: gc2, chips: 16}
ops: [{name: y, op: exchange, pattern: broadcast, chips: [0], bytes: 4}]
