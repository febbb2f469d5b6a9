# hui compare fhn-huiniv --data-dir DATA --out fhn
title: FHN against HUINIV-Mine
data:
  - {file: mushroom_negative.txt, min_utility: [6000000, 4500000, 3300000]}
  - {file: retail_negative.txt, min_utility: [400000, 160000, 80000, 50000]}
  - {file: chess_negative.txt, min_utility: [10000000, 9000000]}
algorithms: [huiniv-mine, fhn]
threads: 1
time_limit: 20
