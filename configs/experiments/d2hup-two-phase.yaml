# hui compare d2hup-two-phase --data-dir DATA --out d2hup
title: d2HUP against Two-Phase
data:
  - {file: mushroom.txt, min_utility: [900000, 600000, 400000]}
  - {file: retail.txt, min_utility: [400000, 160000, 80000, 50000]}
  - {file: bms.txt, min_utility: [4000000, 3200000]}
algorithms:
  - two-phase
  - d2hup
  - {name: d2hup without filtering, extends: d2hup, pruning-: [irrelevant-items]}
  - {name: d2hup without look-ahead, extends: d2hup, pruning-: [closure, singleton]}
threads: 1
time_limit: 20
