description: Prefix extensions over CAUL, with look-ahead (Liu, Wang and Fung, 2012).
search: depth-first
structure: caul
order: twu-ascending
bounds: [local-utility, subtree-utility]
pruning: [irrelevant-items, closure, singleton]
