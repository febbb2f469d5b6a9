description: A prefix tree of TWUs, then exact utilities (Ahmed et al., 2009).
search: pattern-growth
structure: prefix-tree
order: twu-ascending
bounds: [net-twu]
pruning: []
