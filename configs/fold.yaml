description: Folded rows, reordered at every node. The fastest, for any mix of signs.
search: depth-first
structure: folded-rows
order: {name: local-utility-ascending, dynamic: true}
bounds: [local-utility, subtree-utility]
pruning: [irrelevant-items, subset-table, subset-sum, row-sets, few-rows]
