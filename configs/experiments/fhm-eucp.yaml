# hui compare fhm-eucp --data-dir DATA --out eucp
title: FHM with and without EUCP
data:
  - {file: retail.txt, min_utility: [160000, 80000, 40000, 21000]}
  - {file: foodmart.txt, min_utility: [20000, 10000, 5000, 2500]}
  - {file: chess.txt, min_utility: [650000, 600000, 550000]}
algorithms: [hui-miner, fhm]
threads: 1
time_limit: 20
