# hui compare quick-tour --out tour
title: Four algorithms on a generated shop
data:
  - name: generated shop
    generate: {transactions: 40000, items: 2000, length: 10, seed: 1}
algorithms: [hui-miner, fhm, d2hup, fold]
min_utility: [0.2%, 0.1%, 0.05%, 0.025%]
fractions: [0.5, 1]
repeats: 2
threads: 1
time_limit: 20
