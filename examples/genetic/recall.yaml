# hui compare examples/genetic/recall.yaml --out recall
title: A genetic search against an exact one
plugins: [genetic.py]
data:
  - name: generated shop
    generate: {transactions: 2000, items: 40, length: 10, seed: 1}
algorithms:
  - efim
  - {name: genetic, extends: efim, search: genetic, grid: {search.seed: [1, 2, 3]}}
min_utility: [3%, 2%, 1%]
metrics: [seconds, recall, "counter:evaluated"]
repeats: 1
threads: 1
