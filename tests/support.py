"""What several test files share."""

import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
HUI = [sys.executable, "-m", "hui_framework"]
ALGORITHMS = ["fold", "efim", "fhn", "fhm", "hui-miner", "d2hup", "huiniv-mine", "two-phase"]
ALGORITHMS += ["ihup", "up-growth", "up-growth-plus", "hup-miner", "hminer"]
WITH_LOSSES = ["fold", "efim", "fhn", "huiniv-mine"]


def answer(result):
    """In the oracle's form. No itemset may come twice."""
    found = {frozenset(itemset.items): (itemset.utility, itemset.support) for itemset in result}
    assert len(found) == len(result)
    return found


def utilities(result):
    return {"+".join(itemset.items): itemset.utility for itemset in result}


def spmf_text(transactions):
    return "".join(
        f"{' '.join(row)}:{sum(row.values())}:{' '.join(map(str, row.values()))}\n"
        for row in transactions
    )


def random_query(chance, case):
    items = sorted({item for row in case.transactions for item in row})
    chance.shuffle(items)
    shortest = chance.randint(1, 3)
    options = {
        "top": chance.choice((1, 2, 3, 8, 40)),
        "min_support": chance.randint(1, 3),
        "min_length": shortest,
        "max_length": shortest + chance.randint(1, 3) - (shortest > 1),
        "include": items[: chance.randint(1, 2)],
        "exclude": items[2 : chance.randint(3, 4)],
        chance.choice(("closed", "maximal")): True,
    }
    query = {key: value for key, value in options.items() if chance.random() < 0.4}
    if "top" not in query or chance.random() < 0.3:
        query["min_utility"] = max(1, case.min_utility // chance.choice((1, 2, 9)))
    return query
