description: HUI-Miner with pruning by the TWU of pairs (Fournier-Viger et al., 2014).
extends: hui-miner
pruning: [eucp]
