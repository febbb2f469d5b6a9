description: Compact utility lists (Krishnamoorthy, 2017).
extends: hui-miner
structure: compact-utility-list
pruning: [eucp, la-prune]
