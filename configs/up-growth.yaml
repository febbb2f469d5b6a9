description: IHUP with estimates lowered by each item's least utility (Tseng et al., 2010).
extends: ihup
bounds: [local-utility, subtree-utility]
