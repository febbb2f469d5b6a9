description: FHM for data with losses (Fournier-Viger, 2014).
search: depth-first
structure: utility-list
order: {name: twu-ascending, negatives_last: true}
bounds: [twu, remaining-utility]
pruning: [eucp]
