description: HUI-Miner with partitioned utilities and look-ahead (Krishnamoorthy, 2015).
extends: hui-miner
bounds+: [pu-prune]
pruning: [la-prune]
