description: Merged projections with local and subtree utility (Zida et al., 2015).
search: depth-first
structure: merged-projection
order: twu-ascending
bounds: [local-utility, subtree-utility]
pruning: []
