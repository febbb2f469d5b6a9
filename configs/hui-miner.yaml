description: Utility lists and the remaining-utility bound (Liu and Qu, 2012).
search: depth-first
structure: utility-list
order: twu-ascending
bounds: [twu, net-remaining-utility]
pruning: []
