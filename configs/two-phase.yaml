description: Level-wise candidates by TWU, then their exact utilities (Liu, Liao and Choudhary, 2005).
search: level-wise
structure: tid-sets
order: support-ascending
bounds: [net-twu]
pruning: []
