# hui compare d2hup-up-growth --data-dir DATA --out up-growth
title: d2HUP against the prefix-tree algorithms
data:
  - {file: mushroom.txt, min_utility: [700000, 600000, 500000]}
  - {file: retail.txt, min_utility: [400000, 160000, 80000]}
  - {file: bms.txt, min_utility: [4000000, 3200000]}
algorithms: [up-growth, up-growth-plus, ihup, d2hup]
metrics: [seconds, memory, "counter:phase 1 candidates"]
threads: 1
time_limit: 10
