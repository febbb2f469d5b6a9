"""A genetic search: it breeds itemsets, and so finds many of the best without trying them all."""

import numpy as np

import hui_framework as hui
from hui_framework import kit


@hui.search(lossy=True)
def genetic(run: kit.Run, seed: int = 0, population: int = 200, generations: int = 60) -> None:
    """Cross and mutate the best itemsets so far, and report all that reach the threshold."""
    chance, items = np.random.default_rng(seed), run.root.items.tolist()
    fitness: dict[frozenset[int], int] = {}
    born = {frozenset([item]) for item in items}
    for _generation in range(generations):
        new = [itemset for itemset in born if itemset and itemset not in fitness]
        utilities, _ = run.report(new)
        fitness.update(zip(new, utilities.tolist(), strict=True))
        run.count("evaluated", len(new))
        best = sorted(fitness, key=fitness.__getitem__, reverse=True)[:population]
        born = set()
        for one, other, third in chance.integers(len(best), size=(population, 3)):
            genes = sorted(best[one] ^ best[other])
            child = (best[one] & best[other]) | {gene for gene in genes if chance.random() < 0.5}
            mutation = chance.choice(sorted(best[third]) if chance.random() < 0.5 else items)
            born.add(child ^ {int(mutation)})
