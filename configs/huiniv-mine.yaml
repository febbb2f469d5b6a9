description: Two-Phase for data with losses (Chu, Tseng and Liang, 2009).
extends: two-phase
bounds: [twu]
pruning: [all-negative]
