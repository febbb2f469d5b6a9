description: UP-Growth with each node's own least utility (Tseng et al., 2013).
extends: up-growth
structure: {node_minimums: true}
